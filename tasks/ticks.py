"""A job, and the ticks on which it runs."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from cachetools import TTLCache, cached
from django.db import InterfaceError, OperationalError, close_old_connections, connection

from aggregator.core.files import StorageFailed
from aggregator.store.changelog.recording import current_log

logger = logging.getLogger(__name__)

AFTER_A_CHANGE, AT_LEAST_EVERY = 20, 60  # seconds


@dataclass
class Job:
    """Every so many seconds beat asks `when`, which must be quick, and sends a tick only if there may be work."""

    seconds: int
    work: Callable[[], object]
    when: Callable[[], bool] = field(default=lambda: True)
    running: threading.Lock = field(default_factory=threading.Lock)

    @property
    def name(self) -> str:
        function = getattr(self.work, "func", self.work)
        return f"{function.__module__}.{function.__name__}"

    def run(self) -> None:
        """A tick that finds the job still running in this process is dropped; across processes, its rows decide."""
        if not self.running.acquire(blocking=False):
            return
        try:
            close_old_connections()
            self.work()
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database failed during %s: %s", self.name, error)
            connection.close()
        except StorageFailed as error:
            logger.warning("During %s: %s", self.name, error)
        finally:
            self.running.release()


def after_changes() -> Callable[[], bool]:
    """For a job that follows the change log: while that has lately moved, and once a minute in any case."""
    head, moved_at, ticked_at = -1, 0.0, -math.inf

    def when() -> bool:
        nonlocal head, moved_at, ticked_at
        now = time.monotonic()
        if head != (head := _head()):
            moved_at = now
        if is_due := now < moved_at + AFTER_A_CHANGE or now > ticked_at + AT_LEAST_EVERY:
            ticked_at = now
        return is_due

    return when


@cached(TTLCache(1, 0.5))
def _head() -> int:
    return current_log().head
