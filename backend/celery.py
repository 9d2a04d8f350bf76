"""The Celery app. Its messages are ticks, which only name a job: what there is to do is read from the database."""

import sys

from celery import Celery, signals
from celery.apps import worker
from django.conf import settings

from aggregator.core.stopping import stopping
from tasks.jobs import QUEUES

worker.safe_say = lambda *message: None  # it writes plain text among the log's lines, and has no switch

# Celery puts the working folder first on the path, where any stray file would be imported in place of a module.
import_path = sys.path.copy()
app = Celery("blogwire")
sys.path[:] = import_path

app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    # Jobs wait on the network, and each runs once at a time in a process, so one thread each leaves none queued.
    worker_pool="threads",
    worker_concurrency=sum(map(len, QUEUES.values())) + 1,
    worker_prefetch_multiplier=16,
    worker_enable_remote_control=False,
    CELERY_DB_REUSE_MAX=10**9,
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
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
        "polling_interval": 0,  # the channel does the waiting
    }


@app.task(name="tick")
def tick(queue: str, name: str) -> None:
    for job in QUEUES[queue]:
        if job.name == name:
            job.run()


@signals.setup_logging.connect
def keep_djangos_logging(**kwargs: object) -> None:
    """Celery leaves logging alone once anything listens to this signal."""


@signals.worker_shutting_down.connect
def end_long_jobs(**kwargs: object) -> None:
    stopping.set()
