"""Keeps the state and the leases of background jobs in the database, so that they outlive Redis.

A job is known by a name, and has one `Job` row with two independent parts:

- Its state is a JSON object, which it may read and replace as it likes.
- Its lease is a time until which no other caller can take the job. Any number of workers may be sent the same task,
  and any may be killed, so a lease is never a lock that someone must give back: it just runs out.

A job that should run once in a period calls `acquire`, and leaves the lease to run out. A job that must not run twice
at once uses `exclusive`, and moves the end of its lease on for as long as it makes progress.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from aggregator.models import Job

# The clocks of two machines may differ by this much.
MAX_CLOCK_SKEW = timedelta(minutes=1)


def state_of(name: str) -> dict[str, Any]:
    """Returns a job's state, which is empty if it has never saved any."""
    return Job.objects.filter(name=name).values_list("state", flat=True).first() or {}


def save_state(name: str, **state: Any) -> None:
    """Replaces the whole of a job's state."""
    Job.objects.update_or_create(name=name, defaults={"state": state})


def locked(name: str) -> Job:
    """Returns the job's row, locked until the caller's transaction ends."""
    job, _ = Job.objects.select_for_update().get_or_create(name=name)
    return job


def acquire(name: str, period: timedelta, longest_hold: timedelta | None = None) -> bool:
    """Takes the job's lease for `period` if it is free, and returns whether it was. Only one caller can succeed.

    A lease that ends later than any honest one could was taken by a clock that ran ahead, and counts as free. A job
    that extends its lease beyond `period` must therefore say how far, in `longest_hold`.
    """
    now = timezone.now()
    Job.objects.get_or_create(name=name)
    latest_honest_end = now + (longest_hold or period) + MAX_CLOCK_SKEW
    is_free = Q(held_until=None) | Q(held_until__lte=now) | Q(held_until__gt=latest_honest_end)
    free = Job.objects.filter(is_free, name=name)
    # The UPDATE decides between callers. Reading first spares the losers SQLite's write lock.
    return free.exists() and bool(free.update(held_until=now + period))


def set_lease(name: str, period: timedelta) -> None:
    """Makes the job's lease end `period` from now, whether that is later or sooner than it would have."""
    Job.objects.filter(name=name).update(held_until=timezone.now() + period)


@contextmanager
def exclusive(name: str, longest: timedelta) -> Iterator[bool]:
    """Yields whether this caller has the job to itself, and frees the job as the block ends.

    If the process is killed, its lease runs out after `longest`.
    """
    if not acquire(name, longest):
        yield False
        return
    try:
        yield True
    finally:
        set_lease(name, timedelta(0))
