"""Whether polling keeps up."""

import time
from datetime import timedelta

from django.conf import settings
from django.db.models import Max
from django.utils import timezone

from aggregator import jobs
from aggregator.models import Blog
from aggregator.polling import claiming
from aggregator.sync import mirroring

STALLED_AFTER = timedelta(minutes=5)


def polling_lag() -> timedelta:
    """How long the most overdue blog has waited, apart from those that wait for their platform."""
    now = timezone.now()
    heads = (claiming.due(now).filter(line=line).order_by("next_poll_at") for line in claiming.PATIENCE)
    return now - min((head.values_list("next_poll_at", flat=True).first() or now for head in heads), default=now)


def trouble() -> str:
    """What is wrong in the background, or nothing. A long queue that moves is no stall."""
    if settings.UPSTREAM:
        state = jobs.state_of(mirroring.JOB)
        if "heard_at" not in state:
            return f"The mirror has not yet loaded upstream's snapshot. {state.get('error', '')}".strip()
        if time.time() - state["heard_at"] > STALLED_AFTER.total_seconds():
            return f"The mirror has not followed upstream for five minutes. {state.get('error', '')}".strip()
        return ""
    if polling_lag() > STALLED_AFTER:
        last = Blog.objects.aggregate(last=Max("last_polled_at"))["last"]
        if not last or timezone.now() - last > STALLED_AFTER:
            return "Polling has stalled: blogs are due, and none has been polled for five minutes."
    return ""
