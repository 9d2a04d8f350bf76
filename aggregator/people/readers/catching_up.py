"""Tells a device in one answer all that its reader has changed on other devices."""

from dataclasses import dataclass

from aggregator.models import Reader, SavedList
from aggregator.people.readers.marks import ReadMark, as_read_marks
from aggregator.people.readers.picks import Kind, Picked, as_picked
from aggregator.people.readers.syncing import rows_since
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log


@dataclass(frozen=True)
class Sync:
    marks: list[ReadMark]
    saved: list[Picked]
    following: list[Picked]
    muted: list[Picked]
    lists: list[SavedList] | None  # These are all of the reader's lists, or None if none of them has changed.
    cursor: str
    more: bool
    changes_cursor: str  # A device that has followed `changes/` this far need not ask there.


def sync(reader: Reader, since: str) -> Sync:
    """Returns what has changed since a cursor, or with no cursor all that the reader has."""
    changed = rows_since(
        reader, since, marks=reader.marks.all(), picks=reader.picks.all(), also_sent=reader.lists_number
    )
    have_lists_changed = changed.after is None or changed.after < reader.lists_number
    return Sync(
        marks=as_read_marks(changed.marks),
        saved=as_picked(changed.picks, Kind.SAVED),
        following=as_picked(changed.picks, Kind.FOLLOWING),
        muted=as_picked(changed.picks, Kind.MUTED),
        lists=list(SavedList.objects.owned_by(reader)) if have_lists_changed else None,
        cursor=changed.cursor,
        more=changed.more,
        changes_cursor=cursors.head_of(current_log()),
    )
