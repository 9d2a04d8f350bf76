"""Whether the site is doing its job."""

import time
from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from aggregator.core import deferred, disk
from aggregator.models import PollHealth
from aggregator.poll_queue import claiming
from aggregator.polling.future_posts import CLOCK_SLACK
from aggregator.site import job_state
from aggregator.site.mirror import is_mirror
from aggregator.sync import mirroring, snapshots

STALLED_AFTER = timedelta(minutes=5)
REFUSED_FOR = 30  # seconds


def polling_lag() -> timedelta:
    """How long the most overdue blog has waited, apart from those that wait for their platform."""
    return claiming.longest_wait(timezone.now())


def trouble() -> str:
    """What is wrong in the background, or nothing. A long queue that moves is no stall."""
    if disk.is_full():
        return "The disk is full, so nothing new can be stored."
    if deferred.stuck_for() > REFUSED_FOR:
        return "The database answers, but has taken no write for half a minute."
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
