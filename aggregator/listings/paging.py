"""Paging, once for every listing and both APIs.

A listing is a ranked head, which may be empty and is frozen when its first page is read, and then a tail in the
order of a key that does not change, with the id to break ties.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

import orjson
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from aggregator.core.deferred import Deferred
from aggregator.core.errors import Expired, Invalid
from aggregator.core.hashing import hash64
from aggregator.listings.cursors import Cursor
from aggregator.models import Ranking

M = TypeVar("M", bound=Model)

DEFAULT_LIMIT, MOST_LIMIT = 20, 100
RANKING_KEPT = timedelta(minutes=30)
RANKING_GRACE = timedelta(minutes=2)  # for a page's time in the cache, and the rounding of `ranked_at`
EPOCH = datetime.fromtimestamp(0, UTC)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Order:
    key: str
    kind: type  # of the key: datetime, str or int
    descending: bool = True
    id: str = "pk"

    def onwards(self, rows: QuerySet[M], cursor: Cursor | None) -> QuerySet[M]:
        sign = "-" if self.descending != bool(cursor and cursor.backwards) else ""
        return (rows.filter(self._beyond(cursor)) if cursor else rows).order_by(sign + self.key, sign + self.id)

    def _beyond(self, cursor: Cursor) -> Q:
        """Spelt with a plain bound on the key, which an index can seek."""
        value: Any = cursor.key
        if not isinstance(value, str if self.kind is str else int) or (self.kind is datetime and abs(value) > 6e16):
            raise Invalid("cursor", "this is not a cursor that this API gave out")
        if self.kind is datetime:
            value = EPOCH + value * MICROSECOND
        way = "lt" if self.descending != cursor.backwards else "gt"
        return Q((f"{self.key}__{way}e", value)) & (
            Q((f"{self.key}__{way}", value)) | Q((f"{self.id}__{way}", cursor.id))
        )

    def sort_key(self, row: Model) -> int | str:
        value = getattr(row, self.key)
        return (value - EPOCH) // MICROSECOND if self.kind is datetime else value


@dataclass(frozen=True)
class Listing(Generic[M]):
    sort: str
    rows: QuerySet[M]
    order: Order
    rank: Callable[[], Sequence[int]] | None = None
    # Given the ids of the head, takes the tail's rows from a cursor on, where a listing knows a quicker way.
    tail: Callable[[list[int], Cursor | None, int], list[M]] | None = None


@dataclass(frozen=True)
class Page(Generic[M]):
    items: list[M]
    cursors: list[Cursor]
    has_next: bool
    has_previous: bool

    def cut_to(self, count: int, backwards: bool) -> "Page[M]":
        """Keeps the items nearest to where the reader came from."""
        if count == len(self.items):
            return self
        kept = slice(-count, None) if backwards else slice(count)
        return Page(self.items[kept], self.cursors[kept], True, self.has_previous or backwards)

    @property
    def next(self) -> Cursor | None:
        return self.cursors[-1] if self.has_next and self.cursors else None

    @property
    def previous(self) -> Cursor | None:
        return replace(self.cursors[0], backwards=True) if self.has_previous and self.cursors else None


def moment_of(cursor: Cursor | None) -> datetime:
    """When a listing's window ends. A ranked list keeps the moment of its first page."""
    if not cursor or not cursor.ranked_at:
        return timezone.now()
    if not 0 <= time.time() + 60 - cursor.ranked_at <= (RANKING_KEPT + RANKING_GRACE).total_seconds():
        raise Expired("cursor: a ranking is kept for 30 minutes, and this one has expired. Start from the first page.")
    return datetime.fromtimestamp(cursor.ranked_at, UTC)


def page(listing: Listing[M], cursor: Cursor | None, limit: int) -> Page[M]:
    if cursor and (cursor.sort != listing.sort or (cursor.ranked and not isinstance(cursor.key, int))):
        raise Invalid("cursor", "this cursor belongs to another listing or another sort")
    head, start = _head_and_start(listing, cursor)
    backwards = bool(cursor and cursor.backwards)
    found = _walk_backwards(listing, head, cursor, limit + 1) if backwards else _walk(listing, head, cursor, limit + 1)
    has_more, found = len(found) > limit, found[:limit]
    if backwards:
        found.reverse()
    items = [row for row, _ in found]
    cursors = [
        replace(start, id=row.pk, key=listing.order.sort_key(row) if rank is None else rank, ranked=rank is not None)
        for row, rank in found
    ]
    if backwards:
        return Page(items, cursors, has_next=True, has_previous=has_more)
    return Page(items, cursors, has_next=has_more, has_previous=cursor is not None)


def _head_and_start(listing: Listing[M], cursor: Cursor | None) -> tuple[list[int], Cursor]:
    """The ranked ids, and what every cursor of this listing shares."""
    if cursor:
        return _kept_ranking(cursor.ranking), replace(cursor, backwards=False)
    if not listing.rank:
        return [], Cursor(listing.sort, 0)
    head = list(listing.rank())
    return head, Cursor(listing.sort, 0, ranking=_keep(head), ranked_at=int(time.time()) // 30 * 30)


def _walk(listing: Listing[M], head: list[int], cursor: Cursor | None, count: int) -> list[tuple[M, int | None]]:
    """Rows after the cursor, each with its rank if it has one."""
    found: list[tuple[M, int | None]] = []
    if not cursor or cursor.ranked:
        found += _from_head(listing, head, cursor, count)
        cursor = None  # the tail follows from its start
    if len(found) < count:
        found += [(row, None) for row in _from_tail(listing, head, cursor, count - len(found))]
    return found


def _walk_backwards(
    listing: Listing[M], head: list[int], cursor: Cursor | None, count: int
) -> list[tuple[M, int | None]]:
    found: list[tuple[M, int | None]] = []
    if cursor and not cursor.ranked:
        found += [(row, None) for row in _from_tail(listing, head, cursor, count)]
    if len(found) < count:
        found += _from_head(listing, head, cursor, count - len(found))
    return found


def _from_head(listing: Listing[M], head: list[int], cursor: Cursor | None, count: int) -> Iterator[tuple[M, int]]:
    ranks = range(len(head))
    if cursor and cursor.ranked:
        ranks = ranks[: max(0, int(cursor.key))] if cursor.backwards else ranks[max(0, int(cursor.key) + 1) :]
    if cursor and cursor.backwards:
        ranks = ranks[::-1]
    while ranks and count > 0:  # more than once only where ranked items have since been removed
        some, ranks = ranks[: count + 4], ranks[count + 4 :]
        rows = {row.pk: row for row in listing.rows.filter(pk__in=[head[rank] for rank in some])}
        yield from ((rows[head[rank]], rank) for rank in some if head[rank] in rows)
        count -= len(rows)


def _from_tail(listing: Listing[M], head: list[int], cursor: Cursor | None, count: int) -> list[M]:
    if listing.tail:
        return listing.tail(head, cursor, count)
    return list(listing.order.onwards(listing.rows.exclude(pk__in=head), cursor)[:count])


def _keep(ids: list[int]) -> int:
    """Equal rankings share a row, so asking often stores little."""
    if not ids:
        return 0
    key, now = hash64(orjson.dumps(ids)), timezone.now()
    if not Ranking.objects.filter(key=key, used_at__gt=now - timedelta(minutes=1)).exists():
        _save_ranking(key, ids)
    return key


def _write_ranking(key: int, ids: list[int]) -> None:
    ranking = Ranking(key, ids, timezone.now())
    Ranking.objects.bulk_create([ranking], update_conflicts=True, unique_fields=["key"], update_fields=["used_at"])


_save_ranking = Deferred(_write_ranking, most=200)


def _kept_ranking(key: int) -> list[int]:
    if not key:
        return []
    if unsaved := _save_ranking.waiting.get(key):
        return unsaved[0]
    if not (ids := Ranking.objects.filter(key=key).values_list("ids", flat=True).first()):
        raise Expired("cursor: this ranking is no longer kept. Start from the first page.")
    return ids
