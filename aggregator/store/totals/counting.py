"""Keeping the totals of posts. Whatever changes a public post counts it out as it was, and in again as it is."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from aggregator.core.db.bulk_rows import upsert, write
from aggregator.core.words import label
from aggregator.models import Post, Total
from aggregator.rules.identity.placement import BOTTOM

Kind = Total.Kind
COLUMNS = ("blog_id", "visible", "language", "listed_at", "delay", "tags", "categories")  # that counting reads
SECONDS = {Kind.DAY: 86400, Kind.HOUR: 3600}
KEPT = {Kind.DAY: timedelta(days=370), Kind.HOUR: timedelta(days=16)}  # a little more than a graph can show
CELL = ("blog", "kind", "at", "key", "language")
DROP_IF_NONE = f"DELETE FROM aggregator_total WHERE count <= 0 AND ({', '.join(CELL)}) = (%s, %s, %s, %s, %s)"


class TotalsDelta:
    """What one transaction adds to the totals."""

    def __init__(self) -> None:
        self.cells: dict[tuple[int, str, int, str, str], list[int]] = defaultdict(lambda: [0, 0, 0])

    def __bool__(self) -> bool:
        return any(map(any, self.cells.values()))

    def add(self, post: Any, sign: int = 1) -> None:
        """Anything with the `COLUMNS`. One that is not public counts for nothing."""
        if not post.visible:
            return
        timed, delay = (0, 0) if post.delay is None else (sign, sign * post.delay)
        owners = [(post.blog_id, post.language), (Total.SITE, post.language)]
        for kind, at, key in _counted_under(post):
            for blog, language in [*owners, (Total.SITE, Total.ANY_LANGUAGE)] if kind == Kind.TAG else owners:
                gain = self.cells[blog, kind, at, key, language]
                gain[:] = gain[0] + sign, gain[1] + timed, gain[2] + delay

    def subtract(self, post: Any) -> None:
        self.add(post, -1)

    @contextmanager
    def changing(self, post: Post) -> Iterator[None]:
        self.subtract(post)
        yield
        self.add(post)

    def save(self) -> None:
        """Under the change log's lock, so that no two writers meet in these rows."""
        gains = {cell: gain for cell, gain in self.cells.items() if any(gain)}
        columns = (*CELL, "count", "timed", "delay")
        upsert(Total, [dict(zip(columns, (*it, *gains[it]), strict=True)) for it in gains], CELL, adding=True)
        write(DROP_IF_NONE, *(cell for cell, gain in gains.items() if gain[0] <= 0))
        self.cells.clear()


def drop_old_periods(now: datetime) -> None:
    """Under the same lock."""
    for kind, kept in KEPT.items():
        for owners in (Q(blog=Total.SITE), Q(blog__gt=Total.SITE)):  # each has its index
            Total.objects.filter(owners, kind=kind, at__gt=0, at__lte=(now - kept).timestamp()).delete()


def _counted_under(post: Any) -> Iterator[tuple[str, int, str]]:
    yield Kind.POSTS, 0, ""
    yield from ((Kind.CATEGORY, 0, slug) for slug in set(post.categories))
    yield from ((Kind.TAG, 0, key) for key in set(map(label, post.tags)))
    if post.listed_at != BOTTOM:
        moment, now = int(post.listed_at.timestamp()), timezone.now()
        yield Kind.MONTH, moment - moment % 86400 - (post.listed_at.astimezone(UTC).day - 1) * 86400, ""
        for kind, seconds in SECONDS.items():
            if (start := moment - moment % seconds) > (now - KEPT[kind]).timestamp():
                yield from ((kind, start, key) for key in {"", *post.categories})
