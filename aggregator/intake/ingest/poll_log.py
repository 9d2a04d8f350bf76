"""Writing a blog's poll log, which tells a blogger what became of each entry."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from aggregator.core.db.bulk_rows import upsert
from aggregator.models import Poll, PollHealth
from aggregator.rules.identity.planning import Incoming

MOST_NOTES = 30


@dataclass
class Report:
    """What storing some entries came to."""

    added: dict[int, Incoming] = field(default_factory=dict)  # by the new post's id
    notes: list[dict[str, Any]] = field(default_factory=list)
    waiting: set[int] = field(default_factory=set)  # the source hashes of the entries that the quota had no room for

    @property
    def changed_anything(self) -> bool:
        return any(note["action"] not in ("skipped", "undecoded") for note in self.notes)

    def note(self, action: str, why: str = "", post_id: int | None = None, title: str = "") -> None:
        """The log is public, so a stored post is named by its id alone: it may be hidden, now or later."""
        if len(self.notes) < MOST_NOTES:
            self.notes.append({"action": action, "why": why, "post": post_id, "title": title})

    def warn(self, action: str, why: str) -> None:
        """About the feed as a whole."""
        self.notes.insert(0, {"action": action, "why": why, "post": None, "title": ""})


def next_record(health: PollHealth, result: str, detail: str, notes: list[dict[str, Any]], now: datetime) -> Poll:
    """Takes the next slot, unless this poll only repeats the last. The caller saves `health`."""
    if not notes and (result, detail) == (health.last_result, health.last_error):
        health.poll_repeats += 1
    else:
        health.poll_number += 1
        health.poll_repeats = 1
    health.last_result = result
    slot, times = health.poll_number % Poll.KEPT, health.poll_repeats
    return Poll(blog_id=health.pk, slot=slot, at=now, result=result, detail=detail, times=times, entries=notes)


def save_records(records: list[Poll]) -> None:
    columns = ("blog_id", "slot", "at", "result", "detail", "times", "entries")
    upsert(Poll, [{name: getattr(record, name) for name in columns} for record in records], columns[:2])
