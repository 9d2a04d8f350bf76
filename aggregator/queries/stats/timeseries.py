"""Reads series for graphs from the stored totals and tallies."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Self

from django.db.models import F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast, NullIf, Trunc
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.parameters import ID, Parameters, choice, number, parameter
from aggregator.models import Blog, Category, Tally, Total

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
    points: list[Point]


@dataclass(frozen=True)
class Timeseries:
    metric: Metric
    interval: Interval
    series: list[Series]


class IntervalStart(Trunc):
    """Truncates a time to its hour or day. On SQLite, Django's own function calls back into Python for every row."""

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, tuple[Any, ...]]:
        sql, params = compiler.compile(self.lhs)
        if self.kind == "hour":
            return f"substr({sql}, 1, {len('YYYY-MM-DD HH')}) || ':00:00'", tuple(params)
        return f"substr({sql}, 1, {len('YYYY-MM-DD')}) || ' 00:00:00'", tuple(params)


def timeseries(asked: SeriesFilter) -> Timeseries:
    """Returns the largest series, each with a point for every interval. Freshness is null where no post came."""
    starts = _interval_starts(asked)
    if asked.metric in (Metric.CLICKS, Metric.POLLS):
        rows = _tallies(asked, since=starts[0])
    else:
        rows = _totals(asked, since=starts[0])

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
    series = []
    for key in keys:
        points = [Point(start, values.get((key, start.timestamp()), no_value)) for start in starts]
        series.append(Series(key, labels[key], points))
    return Timeseries(asked.metric, asked.interval, series)


def _interval_starts(asked: SeriesFilter) -> list[datetime]:
    """Returns the start of each interval, the oldest first. The last interval is the present one."""
    last = timezone.now().replace(minute=0, second=0, microsecond=0)
    step = timedelta(hours=1)
    if asked.interval == Interval.DAY:
        last = last.replace(hour=0)
        step = timedelta(days=1)
    count = timedelta(days=asked.days) // step
    return [last - step * steps_back for steps_back in reversed(range(count))]


def _tallies(asked: SeriesFilter, since: datetime) -> QuerySet[Any]:
    """Returns the rows that count clicks or polls, each with its series' `name` and its interval's `start`."""
    rows = Tally.objects.filter(metric=asked.metric, hour__gte=since)
    if asked.blog is None:
        rows = rows.filter(by=asked.by or "")
    elif Blog.objects.public().filter(pk=asked.blog).exists():
        rows = rows.filter(by=Dimension.BLOG, key=str(asked.blog))
    else:
        rows = rows.none()
    return rows.annotate(name=F("key"), start=IntervalStart("hour", asked.interval))


def _totals(asked: SeriesFilter, since: datetime) -> QuerySet[Any]:
    """Returns the rows that count posts, each with its series' `name` and its interval's `start` as a timestamp."""
    # The conditions `blog__gt` and `at__gt` are spelt out so that the database can use an index.
    if asked.blog is not None:
        condition = Q(blog__gt=Total.SITE, blog=asked.blog)
    elif asked.by == Dimension.BLOG:
        condition = Q(blog__gt=Total.SITE, at__gt=0)
    else:
        condition = Q(blog=Total.SITE)
    # A row's key is a category's slug, or is empty in the row that counts all posts.
    condition &= ~Q(key="") if asked.by == Dimension.CATEGORY else Q(key="")
    name_column = "key" if asked.by in (None, Dimension.CATEGORY) else str(asked.by)
    rows = Total.objects.filter(condition, kind=asked.interval, at__gte=since.timestamp())
    return rows.annotate(name=F(name_column), start=F("at"))


def _largest_names(asked: SeriesFilter, rows: QuerySet[Any]) -> dict[str, Any]:
    """Returns the keys of the largest series, in order, each with the `name` that its rows have."""
    size = Sum("timed" if asked.metric == Metric.FRESHNESS else "count")
    largest = rows.values_list("name").annotate(size=size).filter(size__gt=0).order_by("-size", "name")
    return {_series_key(name): name for name, _ in largest[:MAX_CANDIDATE_SERIES]}


def _values(asked: SeriesFilter, rows: QuerySet[Any]) -> dict[tuple[str, float], int]:
    """Returns the value of each point that has one, by its series' key and its interval's timestamp."""
    aggregate = MEAN_DELAY if asked.metric == Metric.FRESHNESS else Sum("count")
    values = {}
    for name, start, value in rows.values_list("name", "start").annotate(value=aggregate):
        if value is not None:
            key = _series_key(name) if asked.by else ONLY_SERIES
            timestamp = start if isinstance(start, int) else start.timestamp()
            values[key, timestamp] = round(value)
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
