"""Defines the task that beat sends to every queue, so that /healthz can name a queue that no worker takes."""

from celery import shared_task

from aggregator.operations import health
from tasks.schedule import QUEUES


@shared_task
def note_queue_attended(queue: str) -> None:
    """Records that a worker takes this queue, for the health check."""
    health.note_attended(queue, QUEUES)
