"""Bookmarks, follows and mutes. Each is added and removed by itself, so no device can overwrite another's."""

from collections.abc import Iterator
from dataclasses import dataclass

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict, Missing
from aggregator.models import Blog, Pick, Post, Reader
from aggregator.people.readers.syncing import numbering, rows_since, start_devices_over

Kind = Pick.Kind

MOST = {Kind.SAVED: 5000, Kind.FOLLOWING: 2000, Kind.MUTED: 1000}  # for each reader
NAMES = {Kind.SAVED: "bookmarks", Kind.FOLLOWING: "follows", Kind.MUTED: "mutes"}
MOST_REMOVED = 1000


@dataclass(frozen=True)
class Picked:
    id: int  # of the post or blog
    removed: bool


@dataclass(frozen=True)
class Picks:
    results: list[Picked]
    cursor: str
    more: bool


def add(reader: Reader, kind: Kind, target: int) -> None:
    public = Post.objects.public() if kind is Kind.SAVED else Blog.objects.public()
    with numbering(reader) as numbers:
        if not public.filter(pk=target).exists():
            raise Missing(f"There is no such {public.model._meta.verbose_name}.")
        if reader.picked(kind).filter((kind.column, target)).exists():
            return
        if reader.picked(kind).count() >= MOST[kind]:
            raise Conflict(f"A reader may have {MOST[kind]} {NAMES[kind]}. Remove one first.")
        reader.picks.filter((kind.column, target), kind=kind).delete()
        reader.picks.create(kind=kind, number=next(numbers), **{kind.column: target})


def remove(reader: Reader, kind: Kind, target: int) -> None:
    """One that is not there is passed over: another device may have been first."""
    with numbering(reader) as numbers:
        for pick in reader.picks.filter((kind.column, target), kind=kind, removed=False):
            save_fields(pick, removed=True, number=next(numbers))
        _forget_removed(reader, numbers)


def keep_within_limits(reader: Reader, numbers: Iterator[int]) -> None:
    """Refuses if the reader has too many picks of a kind, which undoes the caller's transaction."""
    for kind in Kind:
        if reader.picked(kind).count() > MOST[kind]:
            raise Conflict(f"A reader may have {MOST[kind]} {NAMES[kind]}.")
    _forget_removed(reader, numbers)


def _forget_removed(reader: Reader, numbers: Iterator[int]) -> None:
    if (removed := reader.picks.filter(removed=True)).count() > MOST_REMOVED:
        removed.delete()
        start_devices_over(reader, reader.picks.all(), "pick_floor", numbers)


def picks_since(reader: Reader, kind: Kind, since: str) -> Picks:
    """With no cursor, those that the reader has now."""
    rows = reader.picks.filter(kind=kind)
    picks, cursor, more = rows_since(reader, rows if since else rows.filter(removed=False), "pick_floor", since)
    return Picks([Picked(getattr(pick, kind.column), pick.removed) for pick in picks], cursor, more)
