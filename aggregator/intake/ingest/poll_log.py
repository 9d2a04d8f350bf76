"""Writes a blog's poll log, which tells a blogger what became of each entry."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from aggregator.core.db.bulk_rows import upsert
from aggregator.models import Poll, PollHealth
from aggregator.rules.identity.planning import IncomingEntry

MAX_NOTES = 30
RECORD_KEY = ("blog_id", "slot")
RECORD_COLUMNS = (*RECORD_KEY, "at", "result", "detail", "detail_code", "times", "entries")

Note = dict[str, Any]


def make_note(action: str, why: str = "", post_id: int | None = None, title: str = "") -> Note:
    return {"action": action, "why": why, "post": post_id, "title": title}


@dataclass
class Report:
    """What became of the entries that were given to `store_entries`."""

    added: dict[int, IncomingEntry] = field(default_factory=dict)  # by the new post's id
    notes: list[Note] = field(default_factory=list)
    waiting: set[int] = field(default_factory=set)  # the source hashes of the entries that the quota had no room for

    @property
    def changed_anything(self) -> bool:
        return any(note["action"] not in ("skipped", "undecoded") for note in self.notes)

    def copy(self) -> "Report":
        return Report(self.added.copy(), self.notes.copy(), self.waiting.copy())

    def note(self, action: str, why: str = "", post_id: int | None = None, title: str = "") -> None:
        """Notes what became of one entry.

        The log is public, so a stored post is named by its id alone: it may be hidden, now or later. In a full
        log, a skipped entry makes way for any other, since it may be skipped again at every poll.
        """
        if len(self.notes) >= MAX_NOTES and action != "skipped":
            self._drop_last_skipped()
        if len(self.notes) < MAX_NOTES:
            self.notes.append(make_note(action, why, post_id, title))

    def _drop_last_skipped(self) -> None:
        places = [place for place, note in enumerate(self.notes) if note["action"] == "skipped"]
        if places:
            del self.notes[places[-1]]

    def warn(self, action: str, why: str) -> None:
        """Notes something about the feed as a whole, above the notes about its entries."""
        self.notes.insert(0, make_note(action, why))


def next_record(health: PollHealth, result: str, detail: str, notes: list[Note], now: datetime) -> Poll:
    """Returns the unsaved record of a poll, and counts it on `health`, which the caller must save too.

    The log is a ring of slots. A poll that only repeats the last one shares that one's slot.
    """
    repeats_last = not notes and result == health.last_result and detail == health.last_error
    if repeats_last:
        health.poll_repeats += 1
    else:
        health.poll_number += 1
        health.poll_repeats = 1
    health.last_result = result
    return Poll(
        blog_id=health.pk,
        slot=health.poll_number % Poll.MAX_RECORDS,
        at=now,
        result=result,
        detail=detail,
        times=health.poll_repeats,
        entries=notes,
    )


def save_records(records: list[Poll]) -> None:
    rows = [{column: getattr(record, column) for column in RECORD_COLUMNS} for record in records]
    upsert(Poll, rows, unique=RECORD_KEY)
