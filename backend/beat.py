"""Sending each job's ticks. It counts its own seconds, so no change of the clock can stop it."""

import logging
import time
from contextlib import suppress
from itertools import count

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django_redis import get_redis_connection
from kombu import exceptions

from aggregator.core.stopping import stopping
from backend.celery import tick
from backend.file_queue import KEPT
from backend.logs import OnceAMinute
from tasks.jobs import QUEUES
from tasks.ticks import Job

logger = logging.getLogger(__name__)
logger.addFilter(OnceAMinute())


def beat() -> None:
    for second in count():
        started = time.monotonic()
        try:
            for queue, jobs in QUEUES.items():
                for job in jobs:
                    if second % job.seconds == 0 and job.when():
                        send(queue, job)
        except (OperationalError, InterfaceError) as error:
            logger.warning("The database failed as beat looked for work: %s", error)
            connection.close()
        except (exceptions.OperationalError, OSError) as error:
            logger.warning("A tick could not be sent: %s", error)
        if stopping.wait(started + 1 - time.monotonic()):
            return


def send(queue: str, job: Job) -> None:
    tick.apply_async([queue, job.name], queue=queue, expires=max(job.seconds, 10))
    if settings.REDIS_URL:  # with no worker on that queue, it would fill Redis
        from redis import RedisError  # 7 MB, which a site with no Redis is spared

        with suppress(RedisError):
            get_redis_connection().ltrim(queue, 0, KEPT - 1)
