"""Runs the jobs that look at every post once, and perhaps again whenever the change log names it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from aggregator.core.stopping import stopping
from aggregator.models import Change, ChangeLog, Post
from aggregator.store import job_state
from aggregator.store.changelog.recording import current_log

LEASE = timedelta(minutes=2)
ABOVE_EVERY_ID = 2**62
# This many changes within this time are taken for an import.
IMPORT_CHANGES = 200
IMPORT_WINDOW = timedelta(seconds=5)
MAX_WAIT_FOR_IMPORT = timedelta(minutes=10)


def should_wait_for_import(seen: int) -> bool:
    """Returns whether a job that has handled the changes up to `seen` should leave the CPU to the polls for now."""
    now = timezone.now()
    recent_change = Change.objects.filter(number=current_log().head - IMPORT_CHANGES, at__gt=now - IMPORT_WINDOW)
    next_change = Change.objects.filter(number=seen + 1, at__gt=now - MAX_WAIT_FOR_IMPORT)
    return recent_change.exists() and next_change.exists()


class _Step(NamedTuple):
    post_ids: list[int]
    state_afterwards: dict[str, Any]


@dataclass(frozen=True)
class PostWalk:
    """A walk through all posts, which a worker can stop and another can take up.

    It goes from the newest post back, since those are the ones being read, and starts again when `version` changes.
    The work may be given an id twice, or the id of a post that is gone.

    Its job's state holds the `version`, the id `before` which posts are still to do (None when all are done), and the
    number of the last change that it has `seen`.
    """

    name: str
    version: int | str
    step: int  # how many ids the work is given at a time
    follows_changes: bool = False

    def run(self, work: Callable[[list[int]], None]) -> None:
        """Calls `work` until it has caught up. Changes that come meanwhile wait for the next run, to go in bulk."""
        log = current_log()
        if not self._next_step(log):
            return
        if self.follows_changes and should_wait_for_import(self.seen() or 0):
            return
        with job_state.exclusive(self.name, LEASE) as is_ours:
            while is_ours and not stopping.is_set():
                step = self._next_step(log)
                if not step:
                    return
                work(step.post_ids)
                job_state.save_state(self.name, **step.state_afterwards)
                job_state.set_lease(self.name, LEASE)

    def seen(self) -> int | None:
        """Returns the number of the last change that was handled, or None until every post has been."""
        state = self._state(current_log())
        return None if state["before"] else state.get("seen", 0)

    def _state(self, log: ChangeLog) -> dict[str, Any]:
        state = job_state.state_of(self.name)
        if state.get("version") != self.version or (self.follows_changes and state["seen"] < log.floor):
            return {"version": self.version, "before": ABOVE_EVERY_ID, "seen": log.head}
        return state

    def _next_step(self, log: ChangeLog) -> _Step | None:
        state = self._state(log)
        if self.follows_changes and state["seen"] < log.head:
            up_to = min(state["seen"] + self.step, log.head)
            changes = Change.objects.filter(number__gt=state["seen"], number__lte=up_to, type__startswith="post")
            changed_ids = set(changes.values_list("object_id", flat=True))
            return _Step(sorted(changed_ids), state | {"seen": up_to})
        if not state["before"]:
            return None
        remaining = Post.objects.filter(pk__lt=state["before"]).order_by("-pk")
        post_ids = list(remaining.values_list("pk", flat=True)[: self.step])
        is_last_step = len(post_ids) < self.step
        return _Step(post_ids, state | {"before": None if is_last_step else post_ids[-1]})
