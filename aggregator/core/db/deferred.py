"""The small writes that reading causes, such as counting a click. No read waits for one, or fails with it.

Each is made at once if the database will take it at once. Otherwise it waits in this process's memory.
"""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction

from aggregator.core.db import bulk_rows

logger = logging.getLogger(__name__)

PAUSE = 1  # seconds after the database has refused

_kinds: list["Deferred"] = []


class Deferred:
    """One kind of write. Beyond `most` that wait, new ones are dropped."""

    def __init__(self, write: Callable[..., object], most: int = 10_000) -> None:
        self._write, self._most, self._lock = write, most, threading.Lock()
        self.waiting: dict[Hashable, tuple[Any, ...]] = {}
        self.moved_at = 0.0  # when the wait began, or a waiting write was last made
        _kinds.append(self)

    def __call__(self, key: Hashable, *args: Any) -> None:
        """Calls `write(key, *args)`. Of those that wait under one key, the first is kept."""
        if not self.waiting:
            with suppress(OperationalError), _without_waiting():
                self._write(key, *args)
                return
        with self._lock:
            if not self.waiting:
                self.moved_at = time.monotonic()
                threading.Thread(target=self._catch_up, name="deferred", daemon=True).start()
            if len(self.waiting) < self._most:
                self.waiting.setdefault(key, args)

    def _catch_up(self) -> None:
        try:
            while self._write_oldest():
                pass
        finally:
            connection.close()

    def _write_oldest(self) -> bool:
        """Says whether any still waits."""
        with self._lock:
            key, args = next(iter(self.waiting.items()))
        try:
            with transaction.atomic():
                self._write(key, *args)
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(PAUSE)
            return True
        except Exception:
            logger.exception("A deferred write failed")
        with self._lock:
            del self.waiting[key]
            self.moved_at = time.monotonic()
            return bool(self.waiting)


def stuck_for() -> float:
    """Seconds for which the database has taken none of the writes that wait."""
    return max((time.monotonic() - kind.moved_at for kind in _kinds if kind.waiting), default=0)


@contextmanager
def _without_waiting() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with transaction.atomic():
            bulk_rows.write("SET LOCAL lock_timeout = 10; SET LOCAL synchronous_commit = off", ())
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            with transaction.atomic():
                yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {connection.settings_dict['OPTIONS']['timeout'] * 1000}")
