"""Defines the scheduler that Celery's beat runs."""

import logging
import time
from datetime import timedelta
from typing import Any

from celery import beat
from django.db import connection

from aggregator.core.db.outages import DATABASE_DOWN
from backend.logs import OnceAMinute
from tasks.base import BackgroundTask

logger = logging.getLogger(__name__)
logger.addFilter(OnceAMinute())

LONGER_THAN_ANY_INTERVAL = timedelta(days=366)


class Scheduler(beat.Scheduler):
    """Celery's in-memory scheduler, which here skips a task that has no work and outlasts outages.

    It needs no schedule file. Every task is due at the start, and reads from the database whether its time has come.
    """

    # Beat's own producer would wait for a broker that is down, and log each try. With none, the app's pool is used.
    producer = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._last_seen_time: float | None = None
        super().__init__(*args, **kwargs)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Starts the schedule afresh if the clock was set back. Celery would wait for the clock to catch up."""
        now = time.time()
        if self._last_seen_time is None or now < self._last_seen_time:
            self._make_every_task_due()
        self._last_seen_time = now
        return super().tick(*args, **kwargs)

    def adjust(self, n: float, drift: float = 0) -> float:
        """Leaves a delay as it is. Celery would wake 10 ms early and spin, which costs an idle site 3% of a core."""
        return n

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        if not self._may_have_work(entry.task):
            return
        self.logger.info("Scheduler: Sending due task %s (%s)", entry.name, entry.task)
        try:
            self.apply_async(entry, producer=producer, advance=False)
        except beat.SchedulingError as error:
            logger.warning("A task could not be sent: %s", error)

    def _make_every_task_due(self) -> None:
        for entry in self.schedule.values():
            entry.last_run_at = entry.default_now() - LONGER_THAN_ANY_INTERVAL
        self.populate_heap()

    def _may_have_work(self, task_name: str) -> bool:
        task = self.app.tasks.get(task_name)
        if not isinstance(task, BackgroundTask):
            return True
        try:
            return task.may_have_work()
        except DATABASE_DOWN as error:
            logger.warning("The database failed as beat looked for work: %s", error)
            connection.close()
            return False
        except Exception:
            # A fault in one check must stop neither beat nor the task, which can find out for itself.
            logger.exception("Beat could not tell whether %s has work", task_name)
            return True
