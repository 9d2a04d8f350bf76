"""Counts the polls that are really made, and keeps the schedule's pace in step with the budget."""

import time
from collections import Counter
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction

from aggregator.models import Job, QueueEntry
from aggregator.rules.schedule.budget import Pace, adjust
from aggregator.store import job_state

JOB = "polling"
ADJUST_EVERY = timedelta(minutes=10)


def pace_of(state: dict[str, Any]) -> Pace:
    return Pace.load(state.get("pace", {}))


def current_scale() -> float:
    return pace_of(job_state.state_of(JOB)).scale


def count_polls(job: Job, polls: int) -> None:
    """Adds to the count of scheduled polls on the locked job."""
    if polls:
        job.state["polls"] = job.state.get("polls", 0) + polls
        job.save(update_fields=["state"])


def keep_to_budget() -> None:
    """Adjusts the pace by the polls that were made since it was last adjusted, and starts a new count."""
    scheduled = QueueEntry.objects.filter(due_at__isnull=False, blog__health__last_polled_at__isnull=False)
    if not scheduled.exists() or not job_state.acquire("pacing", ADJUST_EVERY):
        return
    # Rounding to two digits leaves a few hundred distinct scores, however many blogs there are.
    scores = Counter(float(f"{score:.2g}") for score in scheduled.values_list("activity_score", flat=True))
    with transaction.atomic():
        job = job_state.locked(JOB)
        pace = adjust(
            pace_of(job.state),
            scores=list(scores.items()),
            polls=job.state.get("polls", 0),
            budget=settings.POLL_BUDGET,
            now=time.time(),
        )
        job.state = {"pace": asdict(pace)}
        job.save(update_fields=["state"])
