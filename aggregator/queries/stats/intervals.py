"""Cuts the span of a graph into the site's days or hours, in Python and in SQL alike."""

from datetime import datetime, timedelta
from itertools import groupby, pairwise
from typing import Any

from django.db.models import BigIntegerField, Case, Func, Value, When
from django.utils import timezone

from aggregator.core.local_time import day_start, hour_start, today


def day_starts(count: int) -> list[datetime]:
    """Returns the start of each of the latest days, the oldest first. The last is today."""
    last = today()
    return [day_start(last - timedelta(days=days_back)) for days_back in reversed(range(count))]


def hour_starts(count: int) -> list[datetime]:
    """Returns the start of each of the latest hours, the oldest first. The last is the present one."""
    starts = [hour_start(timezone.now())]
    while len(starts) < count:
        starts.append(hour_start(starts[-1] - timedelta(seconds=1)))
    return starts[::-1]


class Timestamp(Func):
    """Gives a time in epoch seconds."""

    output_field = BigIntegerField()
    template = "date_part('epoch', %(expressions)s)::bigint"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "CAST(round((julianday(%(expressions)s) - julianday('1970-01-01')) * 86400) AS integer)"
        return self.as_sql(compiler, connection, template=template, **extra)


def start_of_interval(column: str, starts: list[datetime]) -> Case:
    """Returns an expression for the timestamp of the last of `starts` that is not after the column's time.

    Intervals are equally long except where the clocks change, so a few divisions cover a year. Django's `Trunc` would
    call into Python for each row on SQLite, and would merge the two hours that a clock shows twice.
    """
    last = int(starts[-1].timestamp())
    cases = [When(**{f"{column}__gte": starts[-1]}, then=Value(last, BigIntegerField()))]
    for length, run in groupby(pairwise(reversed(starts)), lambda pair: pair[0] - pair[1]):
        first = min(start for _, start in run)
        origin = int(first.timestamp())
        seconds = int(length.total_seconds())
        cases.append(When(**{f"{column}__gte": first}, then=(Timestamp(column) - origin) / seconds * seconds + origin))
    return Case(*cases, output_field=BigIntegerField())
