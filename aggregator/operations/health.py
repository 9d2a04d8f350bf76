"""Whether the site is doing its job."""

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
ATTENDED = "queue "  # and its name: a job's row, which is held while some worker takes that queue
REFUSED_FOR = 30  # seconds


def polling_lag() -> timedelta:
    """How long the most overdue blog has waited, apart from those that wait for their platform."""
    return claiming.longest_wait(timezone.now())


def note_attended(queue: str, all_queues: Iterable[str]) -> None:
    """The others get five minutes from when a worker first runs, or runs again."""
    now = timezone.now()
    Job.objects.bulk_create([Job(ATTENDED + name) for name in all_queues], ignore_conflicts=True)
    rows = Job.objects.filter(name__startswith=ATTENDED)
    if rows.filter(held_until__gt=now).exists():
        rows = rows.filter(name=ATTENDED + queue)
    rows.update(held_until=now + STALLED_AFTER)


def _unattended_queues() -> list[str]:
    """None while no worker runs at all, as on a site that is polled from cron."""
    now, rows = timezone.now(), Job.objects.filter(name__startswith=ATTENDED, held_until__isnull=False)
    until = dict(rows.values_list("name", "held_until"))
    is_running = any(it and it > now + STALLED_AFTER / 2 for it in until.values())
    return sorted(name.removeprefix(ATTENDED) for name, it in until.items() if is_running and it and it < now)


def trouble() -> str:
    """What is wrong in the background, or nothing. A long queue that moves is no stall."""
    if disk.is_full():
        return "The disk is full, so nothing new can be stored."
    if deferred.stuck_for() > REFUSED_FOR:
        return "The database answers, but has taken no write for half a minute."
    if unattended := _unattended_queues():
        return f"Workers run, but for five minutes none has taken these queues: {', '.join(unattended)}."
    if snapshots.is_failing():
        return "The storage of files takes no snapshot. The worker's log says why."
    if is_mirror():
        state = job_state.state_of(mirroring.JOB)
        if "heard_at" not in state:
            return f"The mirror has not yet loaded upstream's snapshot. {state.get('error', '')}".strip()
        if time.time() - state["heard_at"] > STALLED_AFTER.total_seconds():
            return f"The mirror has not followed upstream for five minutes. {state.get('error', '')}".strip()
        return ""
    last = PollHealth.objects.aggregate(last=Max("last_polled_at"))["last"]
    if last and last > timezone.now() + CLOCK_SLACK:
        return "The last poll is dated in the future: this machine's clock is wrong, or was."
    if (not last or timezone.now() - last > STALLED_AFTER) and polling_lag() > STALLED_AFTER:
        return "Polling has stalled: blogs are due, and none has been polled for five minutes."
    return ""
