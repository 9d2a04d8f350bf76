"""Replays histories at several budgets, prints a table, and draws delay against budget.

python benchmarks/freshness.py --replay journals.csv 2004-01-01 2005-01-01 --replay essays.csv 2026-03-01 2026-06-01
"""

import argparse
from collections.abc import Iterator
from html import escape
from math import log
from pathlib import Path

from aggregator.rules.schedule.history import HistoryError, parse_time, read_history
from aggregator.rules.schedule.simulation import SCHEDULE_NAMES, SimulationResult, simulate, tabulate

CHART = Path(__file__).parent.parent / "docs/images/delay-against-budget.svg"
COLOURS = {"blogwire": "#0b62c4", "round_robin": "#666", "miniflux": "#b8500f"}
# The size of one panel, and the edges of its plot, in pixels.
WIDTH = 440
HEIGHT = 360
LEFT = 64
RIGHT = 416
TOP = 44
BOTTOM = 304
POLL_GRIDLINES = (1, 2, 4, 8, 16, 32, 64)
DELAY_GRIDLINES = (3, 10, 30, 100, 300, 1000)

Runs = list[dict[str, SimulationResult]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replay", nargs=3, action="append", required=True, metavar=("FILE", "FROM", "TO"))
    parser.add_argument("--budgets", nargs="+", type=float, default=[2, 4, 8, 16, 32])
    parser.add_argument("--chart", type=Path, default=CHART)
    options = parser.parse_args()
    try:
        panels = dict(replay(Path(file), start, end, sorted(options.budgets)) for file, start, end in options.replay)
    except (HistoryError, ValueError) as error:
        parser.error(str(error))
    options.chart.write_text("\n".join(chart(panels)) + "\n", encoding="utf-8")


def replay(file: Path, start: str, end: str, budgets: list[float]) -> tuple[str, Runs]:
    title = f"{file.stem}: {start} to {end}"
    history = read_history(file)
    runs = []
    for budget in budgets:
        runs.append(simulate(history, parse_time(start), parse_time(end), budget))
        print(f"{title}, budget {budget:g}\n{tabulate(runs[-1])}\n", flush=True)
    return title, runs


def chart(panels: dict[str, Runs]) -> Iterator[str]:
    size = f'width="{WIDTH * len(panels)}" height="{HEIGHT}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield f'<title>Mean delay against polls a blog a day</title><rect {size} fill="white"/>'
    for index, (title, runs) in enumerate(panels.items()):
        yield f'<g transform="translate({index * WIDTH})">'
        yield f'<text x="{LEFT}" y="24" font-weight="bold">{escape(title)}</text>'
        yield from axes()
        for name in SCHEDULE_NAMES:
            yield from curve(name, list(dict.fromkeys(run[name] for run in runs)))
        yield "</g>"
    yield "</svg>"


def axes() -> Iterator[str]:
    for polls in POLL_GRIDLINES:
        yield f'<path d="M{x(polls)} {TOP}V{BOTTOM}" stroke="#e6e6e6"/>'
        yield label(x(polls), BOTTOM + 18, str(polls))
    for delay in DELAY_GRIDLINES:
        yield f'<path d="M{LEFT} {y(delay)}H{RIGHT}" stroke="#e6e6e6"/>'
        yield label(LEFT - 6, y(delay) + 4, str(delay), anchor="end")
    yield label((LEFT + RIGHT) // 2, BOTTOM + 40, "Polls a blog a day")
    yield f'<g transform="rotate(-90)">{label(-(TOP + BOTTOM) // 2, 20, "Mean delay, minutes")}</g>'


def curve(name: str, results: list[SimulationResult]) -> Iterator[str]:
    points = [(x(result.polls_per_blog_per_day), y(result.mean_delay_minutes)) for result in results]
    line = " ".join(f"{across},{down}" for across, down in points)
    yield f'<g fill="{COLOURS[name]}"><polyline points="{line}" fill="none" stroke="{COLOURS[name]}" stroke-width="2"/>'
    yield from (f'<circle cx="{across}" cy="{down}" r="3.5"/>' for across, down in points)
    yield label(points[-1][0] + 7, points[-1][1] - 5, SCHEDULE_NAMES[name], anchor="start") + "</g>"


def label(across: int, down: int, text: str, anchor: str = "middle") -> str:
    return f'<text x="{across}" y="{down}" text-anchor="{anchor}">{text}</text>'


def x(polls: float) -> int:
    return round(LEFT + (RIGHT - LEFT) * log(polls / POLL_GRIDLINES[0], POLL_GRIDLINES[-1] / POLL_GRIDLINES[0]))


def y(delay: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * log(delay / DELAY_GRIDLINES[0], DELAY_GRIDLINES[-1] / DELAY_GRIDLINES[0]))


if __name__ == "__main__":
    main()
