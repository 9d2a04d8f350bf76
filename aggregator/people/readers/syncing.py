"""Numbers what a reader changes, so that each of the reader's devices can ask for what it has not seen.

A mark or pick is a present fact rather than an event, so a device arrives at the same state in whatever order it
applies them.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Literal, TypeVar

from django.db import transaction
from django.db.models import QuerySet

from aggregator.core.db.bulk_rows import update_rows
from aggregator.core.errors import Conflict, Expired
from aggregator.models import Mark, Pick, Reader
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log

Row = TypeVar("Row", Mark, Pick)
FloorField = Literal["mark_floor", "pick_floor"]  # A cursor below this field of the reader's has expired.

PAGE_SIZE = 1000


def locked_reader(reader: Reader) -> Reader:
    """Returns the reader's current row, and holds up the reader's other writes until the transaction ends."""
    current = Reader.objects.select_for_update().filter(pk=reader.pk).first()
    if current is None:
        raise Conflict("This reader has just been joined to another, or deleted. Send the request again.")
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
        Reader.objects.filter(pk=reader.pk).update(last_mark=next(numbers))


def rows_since(reader: Reader, rows: QuerySet[Row], floor_field: FloorField, since: str) -> tuple[list[Row], str, bool]:
    """Returns a page of the rows after a cursor, the cursor to go on from, and whether there are more rows.

    With an empty cursor, the page starts at the first row.
    """
    log = current_log()
    after = cursors.mark_number(since, log) if since else 0
    found = list(rows.filter(number__gt=after).order_by("number")[: PAGE_SIZE + 1])
    # The floor is checked after the rows are read, because some may have been dropped during that query.
    if since and Reader.objects.filter((f"{floor_field}__gt", after), pk=reader.pk).exists():
        raise Expired("since: this cursor is too old. Forget this device's copy, and ask without a cursor.")

    page = found[:PAGE_SIZE]
    more = len(found) > PAGE_SIZE
    last_number = page[-1].number if page else after
    if not more:
        last_number = max(last_number, getattr(reader, floor_field))
    return page, cursors.cursor(log, last_number), more


def expire_cursors(reader: Reader, kept: QuerySet[Row], floor_field: FloorField, numbers: Iterator[int]) -> None:
    """Makes the reader's devices start over, which they must do once rows have been dropped.

    A device that never saw a dropped row may hold its opposite. The rows that are kept get new numbers, so that the
    cursor of every page of the fresh start is above the floor.
    """
    new_floor: dict[str, int] = {floor_field: next(numbers)}
    Reader.objects.filter(pk=reader.pk).update(**new_floor)
    rows = list(kept.order_by("number"))
    for row in rows:
        row.number = next(numbers)
    update_rows(rows, ["number"])  # There may be 60,000 rows, and `bulk_update` would take forty times as long.
