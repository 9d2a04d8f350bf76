"""Hooks into the life of a worker or of beat, whether `blogwire` or `celery -A backend` started it."""

import logging
import sys
from contextlib import suppress
from logging.handlers import WatchedFileHandler
from threading import Thread
from typing import Any

from celery import bootsteps, signals
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django_redis import get_redis_connection

from aggregator.core.stopping import stopping
from backend import services, tuning
from backend.file_queue import MAX_QUEUED_MESSAGES
from backend.logs import JsonFormatter


@signals.celeryd_init.connect
@signals.beat_init.connect
def prepare_site(**kwargs: Any) -> None:
    """Refuses wrong settings and migrates the database, as `blogwire` does before it runs a command."""
    try:
        services.prepare_once()
    except CommandError as error:
        sys.exit(f"blogwire: {error}")  # Celery would log an ordinary exception, and start all the same.
    connection.close()  # The worker may be about to fork.


@signals.celeryd_init.connect
def tune_worker(**kwargs: Any) -> None:
    tuning.tune()
    tuning.yield_to_web()
    Thread(target=tuning.keep_giving_back_memory, name="trim", daemon=True).start()


@signals.setup_logging.connect
def log_as_json(loglevel: int, logfile: str | None, **kwargs: Any) -> None:
    """Applies `--loglevel` and `--logfile` to Django's logging. Given this receiver, Celery sets up no other."""
    logging.getLogger("celery").setLevel(loglevel)
    if logfile:
        handler = WatchedFileHandler(logfile, encoding="utf-8")
        handler.setFormatter(JsonFormatter())
        logging.getLogger().handlers = [handler]


@signals.after_task_publish.connect
def trim_redis_queue(routing_key: str, **kwargs: Any) -> None:
    """Drops the oldest messages. Only a worker discards expired ones, so a queue with no worker would fill Redis."""
    if not settings.REDIS_URL:
        return
    from redis import RedisError  # The import costs 7 MB, which a site with no Redis is spared.

    with suppress(RedisError):
        get_redis_connection().ltrim(routing_key, 0, MAX_QUEUED_MESSAGES - 1)


@signals.worker_shutting_down.connect
def end_long_tasks(**kwargs: Any) -> None:
    """Asks long tasks to hand their work back, since the worker waits for running tasks before it exits."""
    stopping.set()


class EndLongTasks(bootsteps.StartStopStep):
    """Ends long tasks on `celery control shutdown` too, for which Celery sends no `worker_shutting_down`."""

    def close(self, parent: Any) -> None:
        end_long_tasks()
