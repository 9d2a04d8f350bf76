"""Numbering what a reader changes, so that each of its devices can ask for what it has not seen.

A row is a present fact rather than an event, so a device that applies rows in any order arrives at the same state.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from aggregator.core.db.bulk_rows import update_rows
from aggregator.core.errors import Conflict, Expired
from aggregator.models import Mark, Pick, Reader
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log

Row = TypeVar("Row", Mark, Pick)

PAGE = 1000


def locked_reader(reader: Reader) -> Reader:
    """Gives the reader as it is now, and holds up its other writes until the transaction ends."""
    if not (current := Reader.objects.select_for_update().filter(pk=reader.pk).first()):
        raise Conflict("This reader has just been joined to another, or deleted. Send the request again.")
    return current


@contextmanager
def numbering(reader: Reader) -> Iterator[Iterator[int]]:
    """Numbers rise under the reader's lock. They are microseconds, so a restore can tell which its backup lacks."""
    with transaction.atomic():
        numbers = count(max(locked_reader(reader).last_mark + 1, time.time_ns() // 1000))
        yield numbers
        Reader.objects.filter(pk=reader.pk).update(last_mark=next(numbers))


def rows_since(reader: Reader, rows: QuerySet[Row], floor: str, since: str) -> tuple[list[Row], str, bool]:
    """A page of them, the cursor to go on from, and whether there are more. With no cursor, from the first.

    `floor` names the reader's column that says which cursors are too old.
    """
    log, floor_before = current_log(), getattr(reader, floor)
    number = cursors.mark_number(since, log) if since else 0
    found = list(rows.filter(number__gt=number).order_by("number")[: PAGE + 1])
    # Asked after the rows, since some may have been dropped while we read.
    if since and Reader.objects.filter((f"{floor}__gt", number), pk=reader.pk).exists():
        raise Expired("since: this cursor is too old. Forget this device's copy, and ask without a cursor.")
    more = len(found) > PAGE
    last = found[PAGE - 1].number if more else max(number, floor_before, *(row.number for row in found))
    return found[:PAGE], cursors.cursor(log, last), more


def start_devices_over(reader: Reader, kept: QuerySet[Row], floor: str, numbers: Iterator[int]) -> None:
    """After rows are dropped, since a device that has not seen one may hold its opposite.

    Numbering the rest anew keeps each page of the fresh start above the floor.
    """
    Reader.objects.filter(pk=reader.pk).update(**{floor: next(numbers)})
    rows = list(kept.order_by("number"))
    for row in rows:
        row.number = next(numbers)
    update_rows(rows, ["number"])
