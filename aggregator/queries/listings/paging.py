"""Paging, once for every listing and both APIs.

A listing is a ranked head, which may be empty and is frozen when its first page is read, and then a tail in the
order of a key that does not change, with the id to break ties. Some rows may be put in front of both. Cursors carry
those, so that a listing with no ranking needs nothing stored, and its cursors never expire.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

import orjson
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from aggregator.core.db.deferred import Deferred
from aggregator.core.db.prepared import LazyQuery, prepared
from aggregator.core.errors import Expired, Invalid
from aggregator.core.hashing import hash64
from aggregator.models import Ranking
from aggregator.queries.listings.cursors import END, Cursor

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
    last: datetime | None = None  # rows with this key come after all others; the listing's `tail` must see to that

    def onwards(self, rows: QuerySet[M], cursor: Cursor | None) -> QuerySet[M]:
        return rows.filter(self.beyond(cursor)).order_by(*self.columns(cursor))

    def columns(self, cursor: Cursor | None) -> tuple[str, str]:
        sign = "-" if self.descending != bool(cursor and cursor.backwards) else ""
        return sign + self.key, sign + self.id

    def beyond(self, cursor: Cursor | None) -> Q:
        """Spelt with a plain bound on the key, which an index can seek."""
        if not cursor or cursor == END:
            return Q()
        value = self.key_at(cursor)
        way = "lt" if self.descending != cursor.backwards else "gt"
        return Q((f"{self.key}__{way}e", value)) & (
            Q((f"{self.key}__{way}", value)) | Q((f"{self.id}__{way}", cursor.id))
        )

    def key_at(self, cursor: Cursor) -> Any:
        """Gives the cursor's key as the column holds it."""
        value: Any = cursor.key
        if not isinstance(value, str if self.kind is str else int) or (self.kind is datetime and abs(value) > 6e16):
            raise Invalid("cursor", "this is not a cursor that this API gave out")
        return EPOCH + value * MICROSECOND if self.kind is datetime else value

    def comes_before(self, row: Model, cursor: Cursor) -> bool:
        own_key = getattr(row, self.key)
        other_key = self.key_at(cursor)
        if (own_key == self.last) != (other_key == self.last):
            return other_key == self.last
        if self.descending:
            return (own_key, row.pk) > (other_key, cursor.id)
        return (own_key, row.pk) < (other_key, cursor.id)

    def sort_key(self, row: Model) -> int | str:
        value = getattr(row, self.key)
        return (value - EPOCH) // MICROSECOND if self.kind is datetime else value


@dataclass(frozen=True)
class Listing(Generic[M]):
    sort: str
    rows: LazyQuery[QuerySet[M]]
    order: Order
    rank: Callable[[], Sequence[int]] | None = None
    # Given the ids of the head, takes the tail's rows from a cursor on, where a listing knows a quicker way.
    tail: Callable[[list[int], Cursor | None, int], list[M]] | None = None
    # Given more than `front_size` first rows, if there are so many, and the head: the ids to put in front, if any.
    front: Callable[[list[M], list[int]], list[int]] | None = None
    front_size: int = 0
    has_tail: bool = True  # without one, the listing ends with its ranking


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
        return Page(
            self.items[kept], self.cursors[kept], self.has_next or not backwards, self.has_previous or backwards
        )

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
    if cursor is END:
        start, _ = _first_page(listing, 1)
        found = _walk_backwards(listing, _head(start.front, _kept_ranking(start.ranking)), start, END, limit + 1)
    elif cursor:
        if cursor.sort != listing.sort or (cursor.ranked and not isinstance(cursor.key, int)):
            raise Invalid("cursor", "this cursor belongs to another listing or another sort")
        start, head = replace(cursor, backwards=False), _head(cursor.front, _kept_ranking(cursor.ranking))
        found = (_walk_backwards if cursor.backwards else _walk)(listing, head, start, cursor, limit + 1)
    else:
        start, found = _first_page(listing, limit + 1)
    has_more, found = len(found) > limit, found[:limit]
    backwards = bool(cursor and cursor.backwards)
    if backwards:
        found.reverse()
    items, cursors = [row for row, _ in found], [_cursor_at(listing, start, row, rank) for row, rank in found]
    if backwards:
        return Page(items, cursors, has_next=cursor is not END, has_previous=has_more)
    return Page(items, cursors, has_next=has_more, has_previous=cursor is not None)


def _first_page(listing: Listing[M], count: int) -> tuple[Cursor, list[tuple[M, int | None]]]:
    """What every cursor of this listing shares, and its first rows."""
    head, start = [], Cursor(listing.sort, 0)
    if listing.rank:
        head = list(listing.rank())
        start = replace(start, ranking=_keep(head), ranked_at=int(time.time()) // 30 * 30)
    found = _walk(listing, head, start, None, max(count, listing.front_size + 1))
    if listing.front and (front := listing.front([row for row, _ in found], head)):
        top = 0 if listing.rank else int(listing.order.sort_key(found[0][0]))
        start = replace(start, front=tuple(front), top=top)
        found = _walk(listing, _head(front, head), start, None, count)
    return start, found


def _head(front: Sequence[int], ranked: list[int]) -> list[int]:
    return list(dict.fromkeys([*front, *ranked]))


def _top(listing: Listing[M], start: Cursor) -> Cursor | None:
    """Where the front stands among the rows in order. Those that have come since lie before it."""
    has_top = start.front and listing.front and not listing.rank
    return Cursor(listing.sort, start.front[0], start.top) if has_top else None


def _is_before_front(listing: Listing[M], start: Cursor, row: M) -> bool:
    top = _top(listing, start)
    return top is not None and listing.order.comes_before(row, top)


def _cursor_at(listing: Listing[M], start: Cursor, row: M, rank: int | None) -> Cursor:
    if rank is not None:
        return replace(start, id=row.pk, key=rank, ranked=True)
    if _is_before_front(listing, start, row):
        start = Cursor(listing.sort, 0)
    return replace(start, id=row.pk, key=listing.order.sort_key(row), ranked=False)


def _walk(
    listing: Listing[M], head: list[int], start: Cursor, cursor: Cursor | None, count: int
) -> list[tuple[M, int | None]]:
    """Rows after the cursor, each with its rank if it has one."""
    found: list[tuple[M, int | None]] = []
    if not cursor or cursor.ranked:
        found += _from_head(listing, head, cursor, count)
        cursor = _top(listing, start)  # the tail follows from its start
    if len(found) < count:
        found += [(row, None) for row in _from_tail(listing, head, cursor, count - len(found))]
    return found


def _walk_backwards(
    listing: Listing[M], head: list[int], start: Cursor, cursor: Cursor | None, count: int
) -> list[tuple[M, int | None]]:
    in_tail = _top(listing, start) if cursor and cursor.ranked else cursor
    rows = _from_tail(listing, head, replace(in_tail, backwards=True), count) if in_tail else []
    found: list[tuple[M, int | None]] = [(row, None) for row in rows if not _is_before_front(listing, start, row)]
    newer: list[tuple[M, int | None]] = [(row, None) for row in rows[len(found) :]]
    if len(found) < count:
        found += _from_head(listing, head, cursor, count - len(found))
    return found + newer


def _from_head(listing: Listing[M], head: list[int], cursor: Cursor | None, count: int) -> Iterator[tuple[M, int]]:
    ranks = range(len(head))
    if cursor and cursor.ranked:
        ranks = ranks[: max(0, int(cursor.key))] if cursor.backwards else ranks[max(0, int(cursor.key) + 1) :]
    if cursor and cursor.backwards:
        ranks = ranks[::-1]
    while ranks and count > 0:  # more than once only where ranked items have since been removed
        some, ranks = ranks[: count + 4], ranks[count + 4 :]
        rows = {row.pk: row for row in _with_ids(listing.rows, [head[rank] for rank in some])}
        yield from ((rows[head[rank]], rank) for rank in some if head[rank] in rows)
        count -= len(rows)


@prepared
def _with_ids(rows: QuerySet[M], ids: list[int]) -> QuerySet[M]:
    return rows.filter(pk__in=ids)


def _from_tail(listing: Listing[M], head: list[int], cursor: Cursor | None, count: int) -> list[M]:
    if not listing.has_tail:
        return []
    if listing.tail:
        return listing.tail(head, cursor, count)
    return list(listing.order.onwards(listing.rows.make().exclude(pk__in=head), cursor)[:count])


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
