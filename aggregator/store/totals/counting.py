"""Decides which totals a public post counts towards, and saves what a transaction has changed in them.

Only two modules change totals: `store/posts/visibility.py` when a post enters or leaves public view, and
`store/posts/saving.py` when a post's fields change.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from aggregator.core.db.bulk_rows import upsert
from aggregator.core.words import fold_label
from aggregator.models import Total
from aggregator.rules.identity.placement import LISTED_LAST

Kind = Total.Kind
COLUMNS = ("blog_id", "visible", "language", "listed_at", "delay", "tags", "categories")  # those that counting reads
SECONDS = {Kind.DAY: 86400, Kind.HOUR: 3600}
KEPT = {Kind.DAY: timedelta(days=370), Kind.HOUR: timedelta(days=16)}  # a little more than a graph can show
DELETE_IF_EMPTY = (
    "DELETE FROM aggregator_total WHERE count <= 0 AND (blog, kind, at, key, language) = (%s, %s, %s, %s, %s)"
)


class Cell(NamedTuple):
    """The columns that identify one row of `Total`."""

    blog: int
    kind: str
    at: int
    key: str
    language: str


@dataclass(slots=True)
class CountChange:
    count: int = 0
    timed: int = 0  # how many of the posts have a known delay
    delay: int = 0  # the sum of those delays

    def __bool__(self) -> bool:
        return bool(self.count or self.timed or self.delay)


class TotalsDelta:
    """What one transaction adds to the totals and takes from them."""

    def __init__(self) -> None:
        self.cells: dict[Cell, CountChange] = defaultdict(CountChange)

    def __bool__(self) -> bool:
        return any(self.cells.values())

    def add(self, post: Any, sign: int = 1) -> None:
        """Counts a post, or any row that has the `COLUMNS`. A post that is not public counts for nothing."""
        if not post.visible:
            return
        for cell in _cells_of(post):
            change = self.cells[cell]
            change.count += sign
            if post.delay is not None:
                change.timed += sign
                change.delay += sign * post.delay

    def subtract(self, post: Any) -> None:
        self.add(post, -1)

    def save(self) -> None:
        """Writes the differences. The caller holds the change log's lock, so no two writers meet in these rows."""
        rows = []
        possibly_empty = []
        for cell, change in self.cells.items():
            if not change:
                continue
            amounts = {"count": change.count, "timed": change.timed, "delay": change.delay}
            rows.append(cell._asdict() | amounts)
            if change.count <= 0:
                possibly_empty.append(cell)
        upsert(Total, rows, Cell._fields, adding=True)
        if possibly_empty:
            with connection.cursor() as cursor:
                cursor.executemany(DELETE_IF_EMPTY, possibly_empty)
        self.cells.clear()


def drop_old_periods(now: datetime) -> None:
    """Deletes the days and hours that no graph shows any more. The caller holds the change log's lock."""
    for kind, kept in KEPT.items():
        # The site's rows and the blogs' rows have an index each, so they are deleted separately.
        for owners in (Q(blog=Total.SITE), Q(blog__gt=Total.SITE)):
            Total.objects.filter(owners, kind=kind, at__gt=0, at__lte=(now - kept).timestamp()).delete()


def _cells_of(post: Any) -> Iterator[Cell]:
    for kind, at, key in _headings_of(post):
        yield Cell(post.blog_id, kind, at, key, post.language)
        yield Cell(Total.SITE, kind, at, key, post.language)
        if kind == Kind.TAG:
            yield Cell(Total.SITE, kind, at, key, Total.ANY_LANGUAGE)


def _headings_of(post: Any) -> Iterator[tuple[str, int, str]]:
    """Yields the kind, the start of the period (or 0) and the key of everything that a post is counted under."""
    yield Kind.POSTS, 0, ""
    for slug in set(post.categories):
        yield Kind.CATEGORY, 0, slug
    for tag in set(map(fold_label, post.tags)):
        yield Kind.TAG, 0, tag
    if post.listed_at == LISTED_LAST:  # an undated post belongs to no period
        return
    listed_at = post.listed_at.astimezone(UTC)
    month = datetime(listed_at.year, listed_at.month, 1, tzinfo=UTC)
    yield Kind.MONTH, int(month.timestamp()), ""
    moment = int(listed_at.timestamp())
    now = timezone.now()
    for kind, seconds in SECONDS.items():
        start = moment - moment % seconds
        if start > (now - KEPT[kind]).timestamp():
            for key in {"", *post.categories}:
                yield kind, start, key
