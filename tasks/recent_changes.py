"""Provides the `has_work` check for a task that follows the change log."""

import math
import time
from collections.abc import Callable

from aggregator.store.changelog.recording import current_log

BUSY_AFTER_A_CHANGE_SECONDS = 20
MAX_SECONDS_BETWEEN_RUNS = 60


class RecentChanges:
    """A check that passes while the change log has lately grown, and once a minute in any case.

    It remembers when it last passed, so each task needs an instance of its own.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last_head: int | None = None
        self._changed_at = -math.inf
        self._passed_at = -math.inf

    def __call__(self) -> bool:
        now = self._clock()
        head = current_log().head
        if head != self._last_head:
            self._last_head = head
            self._changed_at = now
        changed_lately = now < self._changed_at + BUSY_AFTER_A_CHANGE_SECONDS
        is_overdue = now > self._passed_at + MAX_SECONDS_BETWEEN_RUNS
        if changed_lately or is_overdue:
            self._passed_at = now
            return True
        return False
