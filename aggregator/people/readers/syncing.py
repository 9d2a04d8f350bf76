"""Numbers what a reader changes, so that each of the reader's devices can ask for what it has not seen.

A mark or pick is a present fact rather than an event, so a device arrives at the same state in whatever order it
applies them.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Literal, TypeVar

from django.db import transaction
from django.db.models import Q, QuerySet

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Expired
from aggregator.models import Mark, Pick, Reader
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log

Plan = TypeVar("Plan")
FloorField = Literal["mark_floor", "pick_floor"]  # A cursor below this field of the reader's has expired.

PAGE_SIZE = 1000


@dataclass(frozen=True)
class ChangedRows:
    """Holds one page of what a device has not seen."""

    marks: list[Mark]
    picks: list[Pick]
    after: int | None  # The device had seen everything up to this number. It is None if the device has no cursor.
    cursor: str
    more: bool


def locked_reader(reader: Reader) -> Reader:
    """Returns the reader's current row, and holds up the reader's other writes until the transaction ends."""
    current = Reader.objects.select_for_update().filter(pk=reader.pk).first()
    if current is None:
        raise Conflict(
            "This reader has just been joined to another, or deleted. Send the request again.", Code.READER_GONE
        )
    return current


@contextmanager
def numbering(reader: Reader) -> Iterator[Iterator[int]]:
    """Opens a transaction, locks the reader, and provides rising numbers for new marks and picks.

    The numbers start from the time in microseconds, so that after a restore we can tell which of them the backup lacks.
    """
    with transaction.atomic():
        last_number = locked_reader(reader).last_mark
        now_in_microseconds = time.time_ns() // 1000
        numbers = count(max(last_number + 1, now_in_microseconds))
        yield numbers
        reader.last_mark = next(numbers)
        Reader.objects.filter(pk=reader.pk).update(last_mark=reader.last_mark)


@contextmanager
def planned(reader: Reader, make_plan: Callable[[], Plan]) -> Iterator[tuple[Plan, Iterator[int]]]:
    """Works out some changes, and then opens the `numbering` in which to save them.

    Planning may read many posts, so it holds no lock. It is done again if another device wrote in the meantime.
    """
    last_mark_when_planned = reader.last_mark
    while True:
        plan = make_plan()
        with transaction.atomic():
            last_mark = locked_reader(reader).last_mark
            if last_mark == last_mark_when_planned:
                with numbering(reader) as numbers:
                    yield plan, numbers
                return
        last_mark_when_planned = last_mark


def rows_since(
    reader: Reader,
    since: str,
    *,
    marks: QuerySet[Mark] | None = None,
    picks: QuerySet[Pick] | None = None,
    also_sent: int = 0,
) -> ChangedRows:
    """Returns a page of those of the given marks and picks that come after a cursor, or with no cursor the first page.

    `also_sent` is the number of something else that the caller sends, which the last page's cursor must pass.

    Until a device with no copy has read every page, its cursor also says when it began. Rows that were dropped before
    then cannot be in its copy.
    """
    log = current_log()
    position, _, beginning = since.partition(".")
    if since:
        after = cursors.mark_number(position, log)
        began_at = cursors.mark_number(beginning or position, log)
    else:
        after = 0
        began_at = reader.last_mark

    # Both tables are read up to one number, so that a write between the two queries cannot be skipped.
    is_unseen = Q(number__gt=after, number__lte=reader.last_mark)
    found: list[Mark | Pick] = []
    floor_fields: list[FloorField] = []
    if marks is not None:
        found += marks.filter(is_unseen).order_by("number")[: PAGE_SIZE + 1]
        floor_fields.append("mark_floor")
    if picks is not None:
        picks = picks if since else picks.filter(removed=False)
        found += picks.filter(is_unseen).order_by("number")[: PAGE_SIZE + 1]
        floor_fields.append("pick_floor")
    # The floors are checked after the rows are read, because some may have been dropped during those queries.
    floors = Reader.objects.filter(pk=reader.pk).values_list(*floor_fields)
    if since and max(floors.first() or [0]) > max(after, began_at):
        raise Expired("since: this cursor is too old. Forget this device's copy, and ask without a cursor.")

    page = sorted(found, key=lambda row: row.number)[:PAGE_SIZE]
    more = len(found) > PAGE_SIZE
    last_number = page[-1].number if page else after
    if not more:
        last_number = max(last_number, also_sent, *(getattr(reader, field) for field in floor_fields))
    cursor = cursors.cursor(log, last_number)
    if more and last_number < began_at:
        cursor += f".{cursors.cursor(log, began_at)}"
    return ChangedRows(
        marks=[row for row in page if isinstance(row, Mark)],
        picks=[row for row in page if isinstance(row, Pick)],
        after=after if since else None,
        cursor=cursor,
        more=more,
    )


def expire_cursors(reader: Reader, floor_field: FloorField, numbers: Iterator[int]) -> None:
    """Makes the reader's devices start over, since a device that never saw a dropped row may hold its opposite."""
    new_floor: dict[str, int] = {floor_field: next(numbers)}
    Reader.objects.filter(pk=reader.pk).update(**new_floor)
