"""Jobs that look at every post once, and perhaps again whenever the change log names it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone

from aggregator.core.stopping import stopping
from aggregator.models import Change, ChangeLog, Post
from aggregator.store import job_state
from aggregator.store.changelog.recording import current_log

LEASE = timedelta(minutes=2)
START = 2**62
MANY, LATELY = 200, timedelta(seconds=5)  # so many changes in so long are an import
LONGEST_WAIT = timedelta(minutes=10)  # for its end


def yields_to_import(seen: int) -> bool:
    """Whether work that has seen to this change should leave the CPU to the polls for now."""
    now = timezone.now()
    is_busy = Change.objects.filter(number=current_log().head - MANY, at__gt=now - LATELY).exists()
    return is_busy and Change.objects.filter(number=seen + 1, at__gt=now - LONGEST_WAIT).exists()


@dataclass(frozen=True)
class Pass:
    """Its state: the `version` of its rules, the id `before` which rows wait, and the last change that it has `seen`.

    It goes from the newest back, since those are the ones being read, and starts again when the version changes. The
    work may be given an id twice, or that of a row that is gone.
    """

    name: str
    version: int | str
    step: int  # ids at a time
    follows_changes: bool = False

    def run(self, work: Callable[[list[int]], None]) -> None:
        """Later changes wait for the next run, so that they are taken many at a time."""
        log = current_log()
        if not self._next(log) or (self.follows_changes and yields_to_import(self.seen() or 0)):
            return
        with job_state.exclusive(self.name, LEASE) as mine:
            while mine and not stopping.is_set() and (found := self._next(log)):
                ids, state = found
                work(ids)
                job_state.remember(self.name, **state)
                job_state.hold(self.name, LEASE)

    def seen(self) -> int | None:
        """The last change that it has seen to. None until it has been through every row."""
        state = self._state(current_log())
        return None if state["before"] else state.get("seen", 0)

    def _state(self, log: ChangeLog) -> dict[str, Any]:
        state = job_state.state_of(self.name)
        if state.get("version") != self.version or (self.follows_changes and state["seen"] < log.floor):
            return {"version": self.version, "before": START, "seen": log.head}
        return state

    def _next(self, log: ChangeLog) -> tuple[list[int], dict[str, Any]] | None:
        """Some ids, and the state once they are done."""
        state = self._state(log)
        if self.follows_changes and state["seen"] < log.head:
            up_to = min(state["seen"] + self.step, log.head)
            changes = Change.objects.filter(number__gt=state["seen"], number__lte=up_to, type__startswith="post")
            return sorted(set(changes.values_list("object_id", flat=True))), state | {"seen": up_to}
        if not state["before"]:
            return None
        rows = Post.objects.filter(pk__lt=state["before"]).order_by("-pk")
        ids = list(rows.values_list("pk", flat=True)[: self.step])
        return ids, state | {"before": ids[-1] if len(ids) == self.step else None}
