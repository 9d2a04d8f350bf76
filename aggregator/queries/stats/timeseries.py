"""Reads series for graphs from the stored totals and tallies."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from django.db.models import F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast, NullIf
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.local_time import day_of
from aggregator.core.parameters import ID, Parameters, choice, number, parameter
from aggregator.models import Blog, Category, Tally, Total
from aggregator.queries.stats.intervals import day_starts, hour_starts, start_of_interval
from aggregator.store.totals.counting import day_key

MAX_SERIES = 20
MAX_CANDIDATE_SERIES = 10 * MAX_SERIES  # Some of the largest may be of blogs or categories that have since gone.
MAX_DAYS_BY_DAY = 366
MAX_DAYS_BY_HOUR = 14
DEFAULT_DAYS_BY_DAY = 30
DEFAULT_DAYS_BY_HOUR = 2
ONLY_SERIES = "all"  # This is the key and the label of a series that is not split by anything.
UNKNOWN_LANGUAGE = "und"
MEAN_DELAY = Cast(Sum("delay"), FloatField()) / NullIf(Sum("timed"), 0)


class Metric(StrEnum):
    POSTS = "posts"
    CLICKS = "clicks"
    POLLS = "polls"
    FRESHNESS = "freshness"


class Dimension(StrEnum):
    LANGUAGE = "language"
    CATEGORY = "category"
    BLOG = "blog"


class Interval(StrEnum):
    HOUR = "hour"
    DAY = "day"


@dataclass(frozen=True)
class SeriesFilter(Parameters):
    metric: Metric = parameter(
        choice(Metric), "`posts` by default. `freshness` is the mean delay in seconds", default=Metric.POSTS
    )
    by: Dimension | None = parameter(choice(Dimension), "One series for each of the 20 largest")
    interval: Interval = parameter(choice(Interval), "`day` by default", default=Interval.DAY)
    days: int = parameter(number(1, MAX_DAYS_BY_DAY), "Up to 366 by day (30 by default), or 14 by hour (2)", default=0)
    blog: int | None = parameter(ID, "The id of one blog, whose posts or clicks alone are counted")

    def checked(self) -> Self:
        if self.by and self.metric == Metric.POLLS:
            raise Invalid("by", "polls are counted only in all")
        if self.blog is not None and self.metric == Metric.POLLS:
            raise Invalid("blog", "polls are counted only in all")
        if self.blog is not None and self.metric == Metric.CLICKS and self.by not in (None, Dimension.BLOG):
            raise Invalid("by", "one blog's clicks are counted only in all")
        if self.interval == Interval.HOUR and self.days > MAX_DAYS_BY_HOUR:
            raise Invalid("days", f"by hour, give a whole number from 1 to {MAX_DAYS_BY_HOUR}")
        default_days = DEFAULT_DAYS_BY_HOUR if self.interval == Interval.HOUR else DEFAULT_DAYS_BY_DAY
        return replace(self, days=self.days or default_days)


@dataclass(frozen=True)
class Point:
    at: datetime
    value: int | None


@dataclass(frozen=True)
class Series:
    key: str
    label: str
    names: dict[str, str]  # A category's series has its names by language, and any other has none.
    points: list[Point]


@dataclass(frozen=True)
class Timeseries:
    metric: Metric
    interval: Interval
    series: list[Series]


def timeseries(asked: SeriesFilter) -> Timeseries:
    """Returns the largest series, each with a point for every interval. Freshness is null where no post came."""
    starts = _interval_starts(asked)
    if asked.metric in (Metric.CLICKS, Metric.POLLS):
        start_by_key = {int(start.timestamp()): start for start in starts}
        rows = _tallies(asked, starts)
    else:
        start_by_key = {_total_key(start, asked.interval): start for start in starts}
        rows = _totals(asked, since=min(start_by_key))

    if asked.by:
        names = _largest_names(asked, rows)
        labels = _labels(asked.by, list(names))
        keys = [key for key in names if key in labels][:MAX_SERIES]
        rows = rows.filter(name__in=[names[key] for key in keys])
    else:
        labels = {ONLY_SERIES: ONLY_SERIES}
        keys = [ONLY_SERIES]  # This series is given even if there is nothing to count.

    values = _values(asked, rows)
    no_value = None if asked.metric == Metric.FRESHNESS else 0
    category_names = dict(Category.objects.values_list("slug", "names")) if asked.by == Dimension.CATEGORY else {}
    series = []
    for key in keys:
        points = [Point(start, values.get((key, at), no_value)) for at, start in start_by_key.items()]
        series.append(Series(key, labels[key], category_names.get(key, {}), points))
    return Timeseries(asked.metric, asked.interval, series)


def _interval_starts(asked: SeriesFilter) -> list[datetime]:
    return day_starts(asked.days) if asked.interval == Interval.DAY else hour_starts(24 * asked.days)


def _total_key(start: datetime, interval: Interval) -> int:
    """Returns the `at` of the totals of the interval that has this start."""
    return day_key(day_of(start)) if interval == Interval.DAY else int(start.timestamp())


def _tallies(asked: SeriesFilter, starts: list[datetime]) -> QuerySet[Any]:
    """Returns the rows that count clicks or polls, each with its series' `name` and the timestamp `at` of its interval.

    An hour that was tallied in another time zone may straddle two intervals, and counts in the one where it starts.
    """
    rows = Tally.objects.filter(metric=asked.metric, hour__gte=starts[0], hour__lte=timezone.now())
    if asked.blog is None:
        rows = rows.filter(by=asked.by or "")
    elif Blog.objects.public().filter(pk=asked.blog).exists():
        rows = rows.filter(by=Dimension.BLOG, key=str(asked.blog))
    else:
        rows = rows.none()
    return rows.annotate(name=F("key"), at=start_of_interval("hour", starts))


def _totals(asked: SeriesFilter, since: int) -> QuerySet[Any]:
    """Returns the rows that count posts, each with its series' `name`."""
    # The condition `blog__gt` is spelt out so that the database can use an index.
    if asked.blog is not None:
        condition = Q(blog__gt=Total.SITE, blog=asked.blog)
    elif asked.by == Dimension.BLOG:
        condition = Q(blog__gt=Total.SITE)
    else:
        condition = Q(blog=Total.SITE)
    # A row's key is a category's slug, or is empty in the row that counts all posts.
    condition &= ~Q(key="") if asked.by == Dimension.CATEGORY else Q(key="")
    name_column = "key" if asked.by in (None, Dimension.CATEGORY) else str(asked.by)
    rows = Total.objects.filter(condition, kind=asked.interval, at__gte=since)
    return rows.annotate(name=F(name_column))


def _largest_names(asked: SeriesFilter, rows: QuerySet[Any]) -> dict[str, Any]:
    """Returns the keys of the largest series, in order, each with the `name` that its rows have."""
    size = Sum("timed" if asked.metric == Metric.FRESHNESS else "count")
    largest = rows.values_list("name").annotate(size=size).filter(size__gt=0).order_by("-size", "name")
    return {_series_key(name): name for name, _ in largest[:MAX_CANDIDATE_SERIES]}


def _values(asked: SeriesFilter, rows: QuerySet[Any]) -> dict[tuple[str, int], int]:
    """Returns the value of each point that has one, by its series' key and its interval's `at`."""
    aggregate = MEAN_DELAY if asked.metric == Metric.FRESHNESS else Sum("count")
    values = {}
    for name, at, value in rows.values_list("name", "at").annotate(value=aggregate):
        if value is not None:
            key = _series_key(name) if asked.by else ONLY_SERIES
            values[key, at] = round(value)
    return values


def _series_key(name: str | int) -> str:
    return str(name or UNKNOWN_LANGUAGE)


def _labels(by: Dimension, keys: list[str]) -> dict[str, str]:
    """Returns the labels by key. A blog that is not public, or a category that was deleted, has none."""
    if by == Dimension.BLOG:
        blogs = Blog.objects.public().filter(pk__in=keys)
        return {str(blog_id): name for blog_id, name in blogs.values_list("pk", "name")}
    if by == Dimension.CATEGORY:
        return dict(Category.objects.values_list("slug", "name"))
    return {key: key for key in keys}
