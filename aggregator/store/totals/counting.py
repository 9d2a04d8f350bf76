"""Decides which totals a public post counts towards, and saves what a transaction has changed in them.

Only two modules change totals: `store/posts/visibility.py` when a post enters or leaves public view, and
`store/posts/saving.py` when a post's fields change.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from aggregator.core.db.bulk_rows import upsert
from aggregator.core.local_time import day_of, hour_start
from aggregator.core.words import fold_label
from aggregator.models import ChangeLog, Total
from aggregator.rules.identity.placement import LISTED_LAST

Kind = Total.Kind
# The columns of a post that counting reads.
COLUMNS = ("blog_id", "visible", "archived", "language", "listed_at", "delay", "tags", "categories")
PERIOD_KINDS = (Kind.MONTH, Kind.DAY, Kind.HOUR)
EPOCH_DAY = date(1970, 1, 1)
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


class Listed(NamedTuple):
    """What decides the months, days and hours that a post counts towards, once the time zone is known."""

    blog: int
    language: str
    categories: frozenset[str]
    at: datetime


@dataclass(slots=True)
class CountChange:
    count: int = 0
    archived: int = 0  # how many of the posts came from an archive
    timed: int = 0  # how many of the posts have a known delay
    delay: int = 0  # the sum of those delays

    def __bool__(self) -> bool:
        return bool(self.count or self.archived or self.timed or self.delay)

    def add(self, other: "CountChange") -> None:
        self.count += other.count
        self.archived += other.archived
        self.timed += other.timed
        self.delay += other.delay


class TotalsDelta:
    """What one transaction adds to the totals and takes from them."""

    def __init__(self) -> None:
        self.cells: dict[Cell, CountChange] = defaultdict(CountChange)
        self.listed: dict[Listed, CountChange] = defaultdict(CountChange)

    def __bool__(self) -> bool:
        return any(self.cells.values()) or any(self.listed.values())

    def add(self, post: Any, sign: int = 1) -> None:
        """Counts a post, or any row that has the `COLUMNS`. A post that is not public counts for nothing."""
        if not post.visible:
            return
        change = _change_by(post, sign)
        for cell in _cells_of(post):
            self.cells[cell].add(change)
        self.add_to_periods(post, sign)

    def add_to_periods(self, post: Any, sign: int = 1) -> None:
        if post.listed_at != LISTED_LAST:  # An undated post belongs to no period.
            listed = Listed(post.blog_id, post.language, frozenset(post.categories), post.listed_at)
            self.listed[listed].add(_change_by(post, sign))

    def subtract(self, post: Any) -> None:
        self.add(post, -1)

    def save(self, locked_log: ChangeLog) -> None:
        """Writes the differences. The change log is locked, so no two writers meet in these rows.

        Periods are cut by the log's time zone and not by this process's setting, which a command that is run from
        another shell may lack.
        """
        zone = ZoneInfo(locked_log.totals_zone)
        now = timezone.now()
        for listed, change in self.listed.items():
            for kind, at, key in _periods_of(listed, zone, now):
                self.cells[Cell(listed.blog, kind, at, key, listed.language)].add(change)
                self.cells[Cell(Total.SITE, kind, at, key, listed.language)].add(change)
        self.listed.clear()

        rows = []
        possibly_empty = []
        for cell, change in self.cells.items():
            if not change:
                continue
            amounts = {"count": change.count, "archived": change.archived, "timed": change.timed, "delay": change.delay}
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
            Total.objects.filter(owners, kind=kind, at__lte=(now - kept).timestamp()).delete()


def day_key(day: date) -> int:
    """Returns the `at` of a day's totals. It names the date alone, by the timestamp at which that starts in UTC."""
    return int((day - EPOCH_DAY).total_seconds())


def day_with_key(at: int) -> date:
    return EPOCH_DAY + timedelta(seconds=at)


def _change_by(post: Any, sign: int) -> CountChange:
    change = CountChange(count=sign, archived=sign if post.archived else 0)
    if post.delay is not None:
        change.timed = sign
        change.delay = sign * post.delay
    return change


def _cells_of(post: Any) -> Iterator[Cell]:
    """Yields the totals that a post counts towards whatever its date."""
    headings = [(Kind.POSTS, "")]
    headings += [(Kind.CATEGORY, slug) for slug in set(post.categories)]
    headings += [(Kind.TAG, tag) for tag in set(map(fold_label, post.tags))]
    for kind, key in headings:
        yield Cell(post.blog_id, kind, 0, key, post.language)
        yield Cell(Total.SITE, kind, 0, key, post.language)
        if kind == Kind.TAG:
            yield Cell(Total.SITE, kind, 0, key, Total.ANY_LANGUAGE)


def _periods_of(listed: Listed, zone: ZoneInfo, now: datetime) -> Iterator[tuple[str, int, str]]:
    """Yields the kind, the `at` and the key of each total of a month, day or hour that a post counts towards."""
    day = day_of(listed.at, zone)
    yield Kind.MONTH, day_key(day.replace(day=1)), ""
    periods = {Kind.DAY: day_key(day), Kind.HOUR: int(hour_start(listed.at, zone).timestamp())}
    for kind, at in periods.items():
        if at > (now - KEPT[kind]).timestamp():
            for key in {"", *listed.categories}:
                yield kind, at, key
