"""Works out the geometry and the labels of a bar graph, which a template draws as SVG."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from aggregator.admin.cells import duration
from aggregator.core.local_time import site_time
from aggregator.queries.stats.timeseries import Interval, Metric, Timeseries

# The top of a graph's scale is the first of these round numbers that no bar exceeds.
ROUND_COUNTS = [digit * 10**power for power in range(12) for digit in (2, 4, 6, 8, 10)]
ROUND_SECONDS = [60 * minutes for minutes in (2, 4, 10, 20, 30, 40, 60, 120, 240, 360, 720, 1440, 2880, 5760)]


@dataclass(frozen=True)
class Bar:
    height: float  # This is a percentage of the graph's height.
    label: str


@dataclass(frozen=True)
class Graph:
    title: str
    summary: str
    bars: list[Bar]
    levels: list[str]  # These label the vertical axis, from the top down.
    times: list[str]  # These label the start, the middle and the end of the horizontal axis.


def graph(series: Timeseries) -> Graph:
    points = series.series[0].points
    values = [point.value or 0 for point in points]
    if series.metric == Metric.FRESHNESS:
        in_words: Callable[[float], str] = duration
        round_numbers = ROUND_SECONDS
        summary = "mean wait from publication to arrival"
    else:
        in_words = _count_in_words
        round_numbers = ROUND_COUNTS
        summary = f"{sum(values):,} in all"
    highest = max(values)
    top = next((number for number in round_numbers if number >= highest), highest)

    times = [_time_in_words(site_time(point.at), series.interval) for point in points]
    bars = []
    for point, value, time in zip(points, values, times, strict=True):
        amount = "no posts" if point.value is None else in_words(value)
        bars.append(Bar(height=round(100 * value / top, 1), label=f"{time}: {amount}"))
    return Graph(
        title=series.metric.capitalize(),
        summary=summary,
        bars=bars,
        levels=[in_words(top), in_words(top / 2), "0"],
        times=[times[0], times[len(times) // 2], times[-1]],
    )


def _count_in_words(count: float) -> str:
    return f"{count:,.0f}"


def _time_in_words(at: datetime, interval: Interval) -> str:
    return f"{at:%a %H:%M}" if interval == Interval.HOUR else f"{at.day} {at:%b}"
