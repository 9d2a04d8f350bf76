"""Builds the Celery app, which `celery -A backend` finds here. The tasks and their schedule are in tasks/."""

import os
import sys

import django
from celery import Celery
from django.conf import settings
from kombu import Exchange, Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "backend.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # Django's checks import both APIs, which a worker does not need.
django.setup()

# Importing a module registers its tasks. Celery's `imports` setting would look for them in the working folder first.
from aggregator.store.mirror import is_mirror  # noqa: E402
from backend import celery_signals  # noqa: E402
from tasks import deliveries, heartbeat, learning, pictures, polling, schedule  # noqa: E402, F401

# Celery also puts the working folder first on the path, where a stray file would be imported in place of a module.
import_path = sys.path.copy()
app = Celery("blogwire", task_cls="tasks.base:BackgroundTask")
sys.path[:] = import_path

beat_schedule = schedule.beat_schedule(for_mirror=is_mirror())
app.conf.update(
    beat_schedule=beat_schedule,
    beat_scheduler="backend.beat:Scheduler",
    task_queues=[Queue(name, Exchange(name), routing_key=name) for name in schedule.QUEUES],
    task_routes=schedule.ROUTES,
    task_default_queue="learning",
    task_ignore_result=True,
    task_publish_retry=False,  # Beat sends the task again when it is next due.
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    # Tasks wait on the network, and each runs once at a time in a process, so a thread for each leaves none queued.
    worker_pool="threads",
    worker_concurrency=len(beat_schedule) + 1,
    worker_prefetch_multiplier=16,
    CELERY_DB_REUSE_MAX=10**9,  # Celery would otherwise close the database connection around every task.
)
app.steps["worker"].add(celery_signals.EndLongTasks)

if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    # A Redis whose machine vanishes closes no connection, so only a time limit ends the wait for it.
    app.conf.broker_transport_options = {"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True}
else:
    queue_folder = settings.DATA_DIR / "queue"
    queue_folder.mkdir(exist_ok=True)
    app.conf.broker_transport = "backend.file_queue:Transport"
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport_options = {
        "data_folder_in": str(queue_folder),
        "data_folder_out": str(queue_folder),
        "control_folder": str(queue_folder),
        "polling_interval": 0,  # Our channel does the waiting.
    }
    app.conf.worker_enable_remote_control = False  # The file queue carries no broadcasts.
