"""Makes the small writes that reading causes, such as counting a click, so that no read waits for one or fails with it.

A write is made at once if the database takes it at once. Otherwise it waits in this process's memory, and a thread
makes it later.
"""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

from django.db import OperationalError, connection, transaction

from aggregator.core.db.lock_waits import transaction_waiting_at_most
from aggregator.core.db.outages import DATABASE_DOWN

logger = logging.getLogger(__name__)

RETRY_SECONDS = 1

_instances: list["Deferred"] = []


class Deferred:
    """Wraps a function that writes. At most `max_waiting` calls of it wait, and further ones are dropped."""

    def __init__(self, write: Callable[..., object], max_waiting: int = 10_000) -> None:
        self._write = write
        self._max_waiting = max_waiting
        self._lock = threading.Lock()
        self.waiting: dict[Hashable, tuple[Any, ...]] = {}
        self.progressed_at = 0.0  # when the wait began, or a waiting write was last made
        _instances.append(self)

    def __call__(self, key: Hashable, *args: Any) -> None:
        """Calls `write(key, *args)`, now or later. If a call with this key is waiting already, this one is dropped."""
        if not self.waiting:
            with suppress(OperationalError), transaction_waiting_at_most(0, waits_for_disk=False):
                self._write(key, *args)
                return
        with self._lock:
            if not self.waiting:
                self.progressed_at = time.monotonic()
                threading.Thread(target=self._write_waiting, name="deferred", daemon=True).start()
            if len(self.waiting) < self._max_waiting:
                self.waiting.setdefault(key, args)

    def _write_waiting(self) -> None:
        try:
            while self._write_oldest():
                pass
        finally:
            connection.close()

    def _write_oldest(self) -> bool:
        """Tries the write that has waited longest, and returns whether any write is still waiting."""
        with self._lock:
            key, args = next(iter(self.waiting.items()))
        try:
            with transaction.atomic():
                self._write(key, *args)
        except DATABASE_DOWN:
            connection.close()
            time.sleep(RETRY_SECONDS)
            return True
        except Exception:
            logger.exception("A deferred write failed")
        with self._lock:
            del self.waiting[key]
            self.progressed_at = time.monotonic()
            return bool(self.waiting)


def stuck_for() -> float:
    """Returns the seconds for which the database has taken none of the writes that are waiting."""
    now = time.monotonic()
    return max((now - deferred.progressed_at for deferred in _instances if deferred.waiting), default=0)
