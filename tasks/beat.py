"""Turning a function into a task that beat sends at intervals."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from celery import shared_task
from django.db import InterfaceError, OperationalError, close_old_connections, connection

logger = logging.getLogger(__name__)

SCHEDULE: dict[str, dict[str, Any]] = {}


def every(seconds: float, job: Callable[[], object]) -> None:
    """A tick that finds the job still running in this process is dropped; across processes, the job's rows decide."""
    running = threading.Lock()

    def tick() -> None:
        if not running.acquire(blocking=False):
            return
        try:
            close_old_connections()
            job()
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database failed during %s: %s", job.__name__, error)
            connection.close()
        finally:
            running.release()

    name = f"{job.__module__}.{job.__name__}"
    shared_task(name=name)(tick)
    SCHEDULE[name] = {"task": name, "schedule": seconds, "options": {"expires": max(seconds, 10)}}
