"""The geometry of a bar graph, which a template draws as SVG. Heights are in hundredths."""

from dataclasses import dataclass

from aggregator.admin.cells import duration
from aggregator.queries.stats.timeseries import Interval, Metric, Timeseries

ROUND_COUNTS = [digit * 10**power for power in range(12) for digit in (2, 4, 6, 8, 10)]
ROUND_SECONDS = [60 * minutes for minutes in (2, 4, 10, 20, 30, 40, 60, 120, 240, 360, 720, 1440, 2880, 5760)]


@dataclass(frozen=True)
class Bar:
    height: float
    label: str


@dataclass(frozen=True)
class Graph:
    title: str
    summary: str
    bars: list[Bar]
    levels: list[str]  # from the top down
    times: list[str]


def graph(series: Timeseries) -> Graph:
    points, is_delay = series.series[0].points, series.metric == Metric.FRESHNESS
    spell = duration if is_delay else "{:,.0f}".format
    values = [point.value or 0 for point in points]
    highest = max(values)
    top = next((level for level in (ROUND_SECONDS if is_delay else ROUND_COUNTS) if level >= highest), highest)
    times = [
        f"{point.at:%a %H:%M}" if series.interval == Interval.HOUR else f"{point.at.day} {point.at:%b}"
        for point in points
    ]
    bars = [
        Bar(round(100 * value / top, 1), f"{time}: {'no posts' if point.value is None else spell(value)}")
        for point, value, time in zip(points, values, times, strict=True)
    ]
    return Graph(
        title=series.metric.capitalize(),
        summary="mean wait from publication to arrival" if is_delay else f"{sum(values):,} in all",
        bars=bars,
        levels=[spell(top), spell(top / 2), "0"],
        times=[times[0], times[len(times) // 2], times[-1]],
    )
