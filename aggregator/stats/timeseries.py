"""Series for graphs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Self

from django.db.models import Avg, Count, F, Q, QuerySet, Sum, Value
from django.db.models.functions import Trunc
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.parameters import ID, Parameters, choice, number, parameter
from aggregator.models import Blog, Category, Post, Tally
from aggregator.posts.indexing import category_key

MOST_SERIES = 20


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
    days: int = parameter(number(1, 366), "Up to 366 by day (30 by default), or 14 by hour (2)", default=0)
    blog: int | None = parameter(ID, "The id of one blog, whose posts or clicks alone are counted")

    def checked(self) -> Self:
        if self.by and self.metric == Metric.POLLS:
            raise Invalid("by", "polls are counted only in all")
        if self.blog is not None and self.metric == Metric.POLLS:
            raise Invalid("blog", "polls are counted only in all")
        if self.blog is not None and self.metric == Metric.CLICKS and self.by not in (None, Dimension.BLOG):
            raise Invalid("by", "one blog's clicks are counted only in all")
        if self.interval == Interval.HOUR and self.days > 14:
            raise Invalid("days", "by hour, give a whole number from 1 to 14")
        return replace(self, days=self.days or (2 if self.interval == Interval.HOUR else 30))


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


class Start(Trunc):
    """Of an hour, a day or a month. On SQLite, Django would call back into Python for every row."""

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, tuple[Any, ...]]:
        sql, params = compiler.compile(self.lhs)
        length, rest = {"hour": (13, ":00:00"), "day": (10, " 00:00:00"), "month": (7, "-01 00:00:00")}[self.kind]
        return f"substr({sql}, 1, {length}) || '{rest}'", tuple(params)


def timeseries(asked: SeriesFilter) -> Timeseries:
    """The largest series, each with a point for every interval. Freshness is null where no post came."""
    last = timezone.now().replace(minute=0, second=0, microsecond=0)
    step = timedelta(hours=1)
    if asked.interval == Interval.DAY:
        last, step = last.replace(hour=0), timedelta(days=1)
    moments = [last - step * back for back in reversed(range(timedelta(days=asked.days) // step))]

    values: dict[str, dict[datetime, int]] = defaultdict(dict)
    if not asked.by:
        values["all"] = {}  # a series even where there is nothing to count
    for key, at, value in _cells(asked, moments[0]):
        name = str(key or "und").removeprefix(category_key("")) if asked.by else "all"
        values[name][at] = round(value)
    largest = sorted(values, key=lambda key: (-sum(values[key].values()), key))[: MOST_SERIES * 10]
    labels = _labels(asked.by, largest)
    empty = None if asked.metric == Metric.FRESHNESS else 0
    series = [
        Series(key, labels[key], [Point(at, values[key].get(at, empty)) for at in moments])
        for key in [key for key in largest if key in labels][:MOST_SERIES]
    ]
    return Timeseries(asked.metric, asked.interval, series)


def _cells(asked: SeriesFilter, since: datetime) -> Iterable[tuple[Any, datetime, float]]:
    if asked.metric in (Metric.CLICKS, Metric.POLLS):
        which = Q(by=asked.by or "")
        if asked.blog is not None:
            is_public = Blog.objects.public().filter(pk=asked.blog).exists()
            which = Q(by=Dimension.BLOG, key__in=[str(asked.blog)] if is_public else [])
        tallies = Tally.objects.filter(which, metric=asked.metric, hour__gte=since)
        return tallies.values_list("key", Start("hour", asked.interval)).annotate(value=Sum("count"))
    posts: QuerySet[Post] = Post.objects.public().filter(listed_at__gte=since)
    if asked.blog is not None:
        posts = posts.filter(blog=asked.blog)
    key: Any = F(asked.by) if asked.by else Value("")
    if asked.by == Dimension.CATEGORY:
        keys = [category_key(slug) for slug in Category.objects.values_list("slug", flat=True)]
        posts, key = posts.filter(labels__key__in=keys), F("labels__key")
    cells = posts.values_list(key, Start("listed_at", asked.interval))
    if asked.metric == Metric.FRESHNESS:
        return cells.filter(delay__isnull=False).annotate(value=Avg("delay"))
    return cells.annotate(value=Count("*"))


def _labels(by: Dimension | None, keys: list[str]) -> dict[str, str]:
    """Leaves out what is no longer public."""
    if by == Dimension.BLOG:
        return {str(pk): name for pk, name in Blog.objects.public().filter(pk__in=keys).values_list("pk", "name")}
    if by == Dimension.CATEGORY:
        return dict(Category.objects.values_list("slug", "name"))
    return {key: key for key in keys}
