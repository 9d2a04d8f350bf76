"""Defines the class of every task."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from celery import Task
from django.db import close_old_connections, connection

from aggregator.core.db.outages import DATABASE_DOWN
from aggregator.core.files import StorageFailed
from tasks.schedule import left_out_tasks

logger = logging.getLogger(__name__)


class BackgroundTask(Task):
    """A task that runs once at a time in each process, and that logs an outage in one line.

    Several workers may still run it at once, so the task must claim its rows in the database.

    `@shared_task(has_work=check)` makes beat call `check()` whenever the task is due, and send the task only if that
    returns True. An idle site pays for each check, so keep it to a quick query or two.
    """

    has_work: Callable[[], bool] | None = None

    def __init__(self) -> None:
        self._locks_by_arguments: dict[str, threading.Lock] = {}

    def may_have_work(self) -> bool:
        check = type(self).has_work  # Celery sets a task's options on its class. Read from self, it would be a method.
        return check is None or check()

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        if self.name in left_out_tasks():
            logger.warning("%s was not run. Mirrors and other sites have different tasks.", self.name)
            return
        running = self._locks_by_arguments.setdefault(repr((args, kwargs)), threading.Lock())
        if not running.acquire(blocking=False):
            return
        try:
            close_old_connections()
            super().__call__(*args, **kwargs)
        except DATABASE_DOWN as error:
            logger.warning("The database failed during %s: %s", self.name, error)
            connection.close()
        except StorageFailed as error:
            logger.warning("During %s: %s", self.name, error)
        finally:
            running.release()
