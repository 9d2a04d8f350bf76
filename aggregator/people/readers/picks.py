"""Keeps a reader's picks, which are bookmarks, follows and mutes.

Each pick is added and removed by itself, so no device can overwrite what another has done.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from aggregator.core.db.bulk_rows import update_rows
from aggregator.core.db.lookups import among
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Missing
from aggregator.models import Blog, Pick, Post, Reader
from aggregator.people.readers.syncing import expire_cursors, numbering, rows_since

Kind = Pick.Kind

MAX_PICKS_PER_READER = {Kind.SAVED: 5000, Kind.FOLLOWING: 2000, Kind.MUTED: 1000}
PLURAL_NAMES = {Kind.SAVED: "bookmarks", Kind.FOLLOWING: "follows", Kind.MUTED: "mutes"}
CODES_OF_LIMITS = {
    Kind.SAVED: Code.TOO_MANY_BOOKMARKS,
    Kind.FOLLOWING: Code.TOO_MANY_FOLLOWS,
    Kind.MUTED: Code.TOO_MANY_MUTES,
}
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
    if not add_many(reader, kind, [object_id]):
        raise Missing(f"There is no such {kind.column.removesuffix('_id')}.")


def add_many(reader: Reader, kind: Kind, object_ids: Sequence[int]) -> list[int]:
    """Picks those of the posts or blogs that are public, in the order given, and returns their ids."""
    public = Post.objects.public() if kind is Kind.SAVED else Blog.objects.public()
    with numbering(reader) as numbers:
        public_ids = set(public.filter(among(object_ids)).values_list("pk", flat=True))
        wanted_ids = [object_id for object_id in dict.fromkeys(object_ids) if object_id in public_ids]
        picked_ids = set(reader.picked(kind).filter(among(wanted_ids, kind.column)))
        new_ids = [object_id for object_id in wanted_ids if object_id not in picked_ids]
        if new_ids:
            _refuse_too_many(kind, reader.picked(kind).count() + len(new_ids))
            reader.picks.filter(among(new_ids, kind.column), kind=kind).delete()
            rows = [Pick(reader=reader, kind=kind, number=next(numbers), **{kind.column: pk}) for pk in new_ids]
            Pick.objects.bulk_create(rows)
    return wanted_ids


def remove(reader: Reader, kind: Kind, object_id: int) -> None:
    remove_many(reader, kind, [object_id])


def remove_many(reader: Reader, kind: Kind, object_ids: Sequence[int]) -> None:
    """Removes picks. A missing pick is not an error, because another device may have removed it first."""
    with numbering(reader) as numbers:
        rows = list(reader.picks.filter(among(object_ids, kind.column), kind=kind, removed=False))
        for pick in rows:
            pick.removed = True
            pick.number = next(numbers)
        update_rows(rows, ["removed", "number"])
        _forget_removed(reader, numbers)


def keep_within_limits(reader: Reader, numbers: Iterator[int]) -> None:
    """Raises Conflict if the reader has too many picks of a kind, which undoes the caller's transaction."""
    for kind in Kind:
        _refuse_too_many(kind, reader.picked(kind).count())
    _forget_removed(reader, numbers)


def _refuse_too_many(kind: Kind, count: int) -> None:
    if count > MAX_PICKS_PER_READER[kind]:
        raise Conflict(
            f"A reader may have {MAX_PICKS_PER_READER[kind]} {PLURAL_NAMES[kind]}. Remove some first.",
            CODES_OF_LIMITS[kind],
        )


def _forget_removed(reader: Reader, numbers: Iterator[int]) -> None:
    removed = reader.picks.filter(removed=True)
    if removed.count() > MAX_REMOVED_PICKS:
        removed.delete()
        expire_cursors(reader, "pick_floor", numbers)


def picks_since(reader: Reader, kind: Kind, since: str) -> Picks:
    """Returns the picks that have changed since a cursor, or with no cursor the picks that the reader has."""
    changed = rows_since(reader, since, picks=reader.picks.filter(kind=kind))
    return Picks(as_picked(changed.picks, kind), changed.cursor, changed.more)


def as_picked(rows: Iterable[Pick], kind: Kind) -> list[Picked]:
    """Returns the rows of one kind as a device is told them."""
    return [Picked(getattr(pick, kind.column), pick.removed) for pick in rows if pick.kind == kind]
