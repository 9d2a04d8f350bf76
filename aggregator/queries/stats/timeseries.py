"""Series for graphs."""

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

MOST_SERIES = 20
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
    """Of an hour or a day. On SQLite, Django would call back into Python for every row."""

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, tuple[Any, ...]]:
        sql, params = compiler.compile(self.lhs)
        length, rest = {"hour": (13, ":00:00"), "day": (10, " 00:00:00")}[self.kind]
        return f"substr({sql}, 1, {length}) || '{rest}'", tuple(params)


def timeseries(asked: SeriesFilter) -> Timeseries:
    """The largest series, each with a point for every interval. Freshness is null where no post came."""
    last = timezone.now().replace(minute=0, second=0, microsecond=0)
    step = timedelta(hours=1)
    if asked.interval == Interval.DAY:
        last, step = last.replace(hour=0), timedelta(days=1)
    moments = [last - step * back for back in reversed(range(timedelta(days=asked.days) // step))]

    rows, which = _rows(asked, moments[0]), Q()
    labels = {"all": "all"}  # a series even where there is nothing to count
    if asked.by:
        weight = Sum("timed" if asked.metric == Metric.FRESHNESS else "count")
        largest = rows.values_list("name").annotate(n=weight).filter(n__gt=0).order_by("-n", "name")[: MOST_SERIES * 10]
        names = {str(name or "und"): name for name, _ in largest}
        known = _labels(asked.by, list(names))
        labels = dict([(key, known[key]) for key in names if key in known][:MOST_SERIES])
        which = Q(name__in=[names[key] for key in labels])
    value, empty = (MEAN_DELAY, None) if asked.metric == Metric.FRESHNESS else (Sum("count"), 0)
    values = {
        (str(name or "und") if asked.by else "all", at if isinstance(at, int) else at.timestamp()): round(found)
        for name, at, found in rows.filter(which).values_list("name", "start").annotate(value=value)
        if found is not None
    }
    series = [
        Series(key, label, [Point(at, values.get((key, at.timestamp()), empty)) for at in moments])
        for key, label in labels.items()
    ]
    return Timeseries(asked.metric, asked.interval, series)


def _rows(asked: SeriesFilter, since: datetime) -> QuerySet[Any]:
    """Each has the `name` of its series and the `start` of its interval."""
    if asked.metric in (Metric.CLICKS, Metric.POLLS):
        which = Q(by=asked.by or "")
        if asked.blog is not None:
            is_public = Blog.objects.public().filter(pk=asked.blog).exists()
            which = Q(by=Dimension.BLOG, key__in=[str(asked.blog)] if is_public else [])
        tallies = Tally.objects.filter(which, metric=asked.metric, hour__gte=since)
        return tallies.annotate(name=F("key"), start=Start("hour", asked.interval))
    which = Q(blog=Total.SITE)
    if asked.blog is not None or asked.by == Dimension.BLOG:
        which = Q(blog__gt=Total.SITE) & (Q(at__gt=0) if asked.blog is None else Q(blog=asked.blog))  # for the index
    which &= ~Q(key="") if asked.by == Dimension.CATEGORY else Q(key="")
    name = F("key") if asked.by in (None, Dimension.CATEGORY) else F(str(asked.by))
    return Total.objects.filter(which, kind=asked.interval, at__gte=since.timestamp()).annotate(
        name=name, start=F("at")
    )


def _labels(by: Dimension | None, keys: list[str]) -> dict[str, str]:
    """Leaves out what is no longer public."""
    if by == Dimension.BLOG:
        return {str(pk): name for pk, name in Blog.objects.public().filter(pk__in=keys).values_list("pk", "name")}
    if by == Dimension.CATEGORY:
        return dict(Category.objects.values_list("slug", "name"))
    return {key: key for key in keys}
