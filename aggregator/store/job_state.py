"""State and mutual exclusion for background jobs, kept in the database so that they outlive Redis."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from aggregator.core.db.prepared import prepared
from aggregator.models import Job

_states = prepared(lambda name: Job.objects.filter(name=name).values_list("state", flat=True))
_locked = prepared(lambda name: Job.objects.select_for_update().filter(name=name))


def state_of(name: str) -> dict[str, Any]:
    return next(iter(_states(name)), {})


def remember(name: str, **state: Any) -> None:
    Job.objects.update_or_create(name=name, defaults={"state": state})


def locked(name: str) -> Job:
    """The job's row, locked until the caller's transaction ends."""
    return (_locked(name) or Job.objects.select_for_update().get_or_create(name=name))[0]


def acquire(name: str, period: timedelta, longest_hold: timedelta | None = None) -> bool:
    """True for one caller in each period, however many workers and beats ask."""
    now = timezone.now()
    Job.objects.get_or_create(name=name)
    from_a_fast_clock = Q(held_until__gt=now + (longest_hold or period) + timedelta(minutes=1))
    free = Job.objects.filter(Q(held_until=None) | Q(held_until__lte=now) | from_a_fast_clock, name=name)
    return free.exists() and bool(free.update(held_until=now + period))


def hold(name: str, period: timedelta) -> None:
    Job.objects.filter(name=name).update(held_until=timezone.now() + period)


@contextmanager
def exclusive(name: str, longest: timedelta) -> Iterator[bool]:
    """Says whether this caller has the job to itself. A killed holder's lease lapses after `longest`."""
    if not acquire(name, longest):
        yield False
        return
    try:
        yield True
    finally:
        hold(name, timedelta(0))
