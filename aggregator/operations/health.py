"""Tells whether the site is doing its work, for /healthz and the metrics."""

import time
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from aggregator.core import disk
from aggregator.core.db import deferred
from aggregator.intake.polling.future_posts import CLOCK_SLACK
from aggregator.models import Job, PollHealth
from aggregator.outputs.sync import mirroring, snapshots
from aggregator.store import job_state
from aggregator.store.mirror import is_mirror
from aggregator.store.poll_queue import claiming

STALLED_AFTER = timedelta(minutes=5)
# Each Celery queue has a row in the Job table, named with this prefix, which is held while some worker takes the queue.
QUEUE_ROW_PREFIX = "queue "
WRITES_REFUSED_AFTER_SECONDS = 30


def polling_lag() -> timedelta:
    """Returns how long the most overdue blog has waited, apart from those that wait for their platform."""
    return claiming.longest_wait(timezone.now())


def note_attended(queue: str, all_queues: Iterable[str]) -> None:
    """Records that a worker takes this queue.

    If no worker was running, every queue is marked, which gives the other workers five minutes to start.
    """
    now = timezone.now()
    Job.objects.bulk_create([Job(QUEUE_ROW_PREFIX + name) for name in all_queues], ignore_conflicts=True)
    rows = Job.objects.filter(name__startswith=QUEUE_ROW_PREFIX)
    if rows.filter(held_until__gt=now).exists():
        rows = rows.filter(name=QUEUE_ROW_PREFIX + queue)
    rows.update(held_until=now + STALLED_AFTER)


def _unattended_queues() -> list[str]:
    """Returns the queues that no worker takes, or none if no worker runs at all, as on a site polled from cron."""
    now = timezone.now()
    rows = Job.objects.filter(name__startswith=QUEUE_ROW_PREFIX)
    some_worker_runs = rows.filter(held_until__gt=now + STALLED_AFTER / 2).exists()
    if not some_worker_runs:
        return []
    names = rows.filter(held_until__lt=now).values_list("name", flat=True)
    return sorted(name.removeprefix(QUEUE_ROW_PREFIX) for name in names)


def current_problem() -> str:
    """Returns a sentence that says what is wrong in the background, or "" if nothing is."""
    if disk.is_full():
        return "The disk is full, so nothing new can be stored."
    if deferred.stuck_for() > WRITES_REFUSED_AFTER_SECONDS:
        return "The database answers, but has taken no write for half a minute."
    if unattended := _unattended_queues():
        return f"Workers run, but for five minutes none has taken these queues: {', '.join(unattended)}."
    if snapshots.is_failing():
        return "The storage of files takes no snapshot. The worker's log says why."
    return _mirror_problem() if is_mirror() else _polling_problem()


def _mirror_problem() -> str:
    state = job_state.state_of(mirroring.JOB)
    error = state.get("error", "")
    if "heard_at" not in state:
        return f"The mirror has not yet loaded upstream's snapshot. {error}".strip()
    if time.time() - state["heard_at"] > STALLED_AFTER.total_seconds():
        return f"The mirror has not followed upstream for five minutes. {error}".strip()
    return ""


def _polling_problem() -> str:
    now = timezone.now()
    last_poll = PollHealth.objects.aggregate(last=Max("last_polled_at"))["last"]
    if last_poll and last_poll > now + CLOCK_SLACK:
        return "The last poll is dated in the future: this machine's clock is wrong, or was."
    if last_poll and now - last_poll <= STALLED_AFTER:
        return ""  # A queue that moves has not stalled, however long it is.
    if polling_lag() > STALLED_AFTER:
        return "Polling has stalled: blogs are due, and none has been polled for five minutes."
    return ""
