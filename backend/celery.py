"""The Celery app. Its messages are ticks that carry no data: what there is to do is read from the database."""

import logging
import os
import signal
import ssl
from contextlib import suppress
from threading import Thread

from celery import Celery, signals
from celery.apps import worker
from celery.beat import Service
from django.conf import settings
from django_redis import get_redis_connection
from kombu.utils.url import parse_url
from redis import RedisError

import tasks.jobs  # noqa: F401  Imported before Celery puts the working directory, and any stray tasks.py, on the path.
from aggregator.core.stopping import stopping
from backend import tuning
from backend.file_queue import KEPT
from backend.logs import OnceAMinute
from tasks.beat import SCHEDULE, every

logging.getLogger("celery.beat").addFilter(OnceAMinute())  # without Redis, it writes 10 KB for every tick
worker.safe_say = lambda *message: None  # it writes plain text among the log's lines, and has no switch

every(1, tuning.give_back_memory)

app = Celery("blogwire")
app.conf.update(
    beat_schedule=SCHEDULE,
    beat_scheduler="backend.scheduler:Scheduler",
    task_default_queue="blogwire",
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    # Jobs wait on the network, and each runs once at a time in a process, so one thread each leaves none queued.
    worker_pool="threads",
    worker_concurrency=len(SCHEDULE) + 1,
    worker_prefetch_multiplier=16,
    worker_enable_remote_control=False,
    CELERY_DB_REUSE_MAX=10**9,
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    if settings.REDIS_URL.startswith("rediss:"):  # Kombu, unlike the cache's client, would trust any certificate
        checks = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        app.conf.broker_url = settings.REDIS_URL.partition("?")[0]
        app.conf.broker_use_ssl = checks | (parse_url(settings.REDIS_URL).get("ssl") or {})
    # A Redis whose machine vanishes closes no connection.
    app.conf.broker_transport_options = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
else:
    queue = settings.DATA_DIR / "queue"
    queue.mkdir(exist_ok=True)
    app.conf.broker_transport = "backend.file_queue:Transport"
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport_options = {
        "data_folder_in": str(queue),
        "data_folder_out": str(queue),
        "control_folder": str(queue),
        "polling_interval": 0.1,
    }


def beat_in_a_thread() -> None:
    """Once the worker is ready. Should beat end, so does the worker, and both are started again."""

    def beat() -> None:
        try:
            Service(app, scheduler_cls=app.conf.beat_scheduler).start()  # it does not read that setting itself
        finally:
            os.kill(os.getpid(), signal.SIGTERM)

    thread = Thread(target=beat, name="beat", daemon=True)
    signals.worker_ready.connect(lambda **kwargs: thread.start(), weak=False)


@signals.setup_logging.connect
def keep_djangos_logging(**kwargs: object) -> None:
    """Celery leaves logging alone once anything listens to this signal."""


@signals.after_task_publish.connect
def drop_old_ticks(**kwargs: object) -> None:
    """With no worker running, beat would fill Redis."""
    if settings.REDIS_URL:
        with suppress(RedisError):
            get_redis_connection().ltrim(app.conf.task_default_queue, 0, KEPT - 1)


@signals.worker_shutting_down.connect
def end_long_jobs(**kwargs: object) -> None:
    stopping.set()
