"""Keeps a reader's picks, which are bookmarks, follows and mutes.

Each pick is added and removed by itself, so no device can overwrite what another has done.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from aggregator.core.errors import Conflict, Missing
from aggregator.models import Blog, Pick, Post, Reader
from aggregator.people.readers.syncing import expire_cursors, numbering, rows_since

Kind = Pick.Kind

MAX_PICKS_PER_READER = {Kind.SAVED: 5000, Kind.FOLLOWING: 2000, Kind.MUTED: 1000}
PLURAL_NAMES = {Kind.SAVED: "bookmarks", Kind.FOLLOWING: "follows", Kind.MUTED: "mutes"}
MAX_REMOVED_PICKS = 1000  # A removed pick is kept for a while, to tell the reader's other devices.


@dataclass(frozen=True)
class Picked:
    id: int  # This is the id of the post or blog.
    removed: bool


@dataclass(frozen=True)
class Picks:
    results: list[Picked]
    cursor: str
    more: bool


def add(reader: Reader, kind: Kind, object_id: int) -> None:
    public = Post.objects.public() if kind is Kind.SAVED else Blog.objects.public()
    with numbering(reader) as numbers:
        if not public.filter(pk=object_id).exists():
            raise Missing(f"There is no such {public.model._meta.verbose_name}.")
        if reader.picked(kind).filter((kind.column, object_id)).exists():
            return
        if reader.picked(kind).count() >= MAX_PICKS_PER_READER[kind]:
            raise Conflict(f"A reader may have {MAX_PICKS_PER_READER[kind]} {PLURAL_NAMES[kind]}. Remove one first.")
        reader.picks.filter((kind.column, object_id), kind=kind).delete()
        reader.picks.create(kind=kind, number=next(numbers), **{kind.column: object_id})


def remove(reader: Reader, kind: Kind, object_id: int) -> None:
    """Removes a pick. A missing pick is not an error, because another device may have removed it first."""
    with numbering(reader) as numbers:
        pick = reader.picks.filter((kind.column, object_id), kind=kind, removed=False)
        pick.update(removed=True, number=next(numbers))
        _forget_removed(reader, numbers)


def keep_within_limits(reader: Reader, numbers: Iterator[int]) -> None:
    """Raises Conflict if the reader has too many picks of a kind, which undoes the caller's transaction."""
    for kind in Kind:
        if reader.picked(kind).count() > MAX_PICKS_PER_READER[kind]:
            raise Conflict(f"A reader may have {MAX_PICKS_PER_READER[kind]} {PLURAL_NAMES[kind]}.")
    _forget_removed(reader, numbers)


def _forget_removed(reader: Reader, numbers: Iterator[int]) -> None:
    removed = reader.picks.filter(removed=True)
    if removed.count() > MAX_REMOVED_PICKS:
        removed.delete()
        expire_cursors(reader, reader.picks.all(), "pick_floor", numbers)


def picks_since(reader: Reader, kind: Kind, since: str) -> Picks:
    """Returns the picks that have changed since a cursor, or with no cursor the picks that the reader has."""
    rows = reader.picks.filter(kind=kind)
    if not since:
        rows = rows.filter(removed=False)
    picks, cursor, more = rows_since(reader, rows, "pick_floor", since)
    return Picks([Picked(getattr(pick, kind.column), pick.removed) for pick in picks], cursor, more)
