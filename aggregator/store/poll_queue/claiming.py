"""Choosing which due blogs a worker takes.

A claim reads only the head of each tier, state and crowded platform, by index, so its cost does not depend on how
many blogs are due.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from aggregator.core.db.prepared import prepared
from aggregator.models import Blog, Job, Platform, QueueEntry, QueueState, Tier
from aggregator.store import job_state
from aggregator.store.poll_queue import leases, spending
from aggregator.store.totals import tallies

PER_PLATFORM = 4
# A blog's deadline is its due time and its patience. Under overload the earliest deadline goes first, so the hotter
# tiers lead, and a colder one's wait has an end.
PATIENCE = {
    Q(state=QueueState.ORDERED): -timedelta(days=2),
    Q(state=QueueState.REQUESTED): -timedelta(days=1),
    Q(state=QueueState.NEW): timedelta(minutes=15),
    Q(state=QueueState.SCHEDULED, tier=Tier.HOT): timedelta(0),
    Q(state=QueueState.SCHEDULED, tier=Tier.ACTIVE): timedelta(minutes=15),
    Q(state=QueueState.SCHEDULED, tier=Tier.QUIET): timedelta(hours=1),
    Q(state=QueueState.SCHEDULED, tier=Tier.DORMANT): timedelta(hours=4),
}

_platforms = prepared(lambda: Platform.objects.values_list("name", "rests_until"))
_in_use = prepared(lambda now: QueueEntry.objects.leased(now).values_list("platform", flat=True))


class Contender(NamedTuple):
    deadline: datetime
    blog_id: int
    platform: str
    state: str
    lapses: int
    patience: timedelta


@dataclass(frozen=True)
class ClaimedBlogs:
    blogs: list[Blog]
    scale: float
    more: bool  # another claim may find more at once


def anything_due(now: datetime) -> bool:
    return bool(_one_due(now))


@prepared
def _one_due(now: datetime) -> QuerySet[Any, Any]:
    """A blog, or a platform that blogs wait for."""
    waited_for = Platform.objects.exclude(rests_until__gt=now).values_list("name")
    return QueueEntry.objects.due(now).values_list("platform").union(waited_for, all=True)[:1]


def longest_wait(now: datetime) -> timedelta:
    """Of a due blog, apart from those that wait for their platform."""
    due = QueueEntry.objects.filter(due_at__lte=now)
    oldest = [due.filter(part).order_by("due_at").values_list("due_at", flat=True).first() for part in PATIENCE]
    oldest += (
        QueueEntry.objects.filter(_lapsed(now)).order_by("lease_ends_at").values_list("lease_ends_at", flat=True)[:1]
    )
    return now - min(filter(None, oldest), default=now)


def rest(platform: str, until: datetime) -> None:
    Platform.objects.update_or_create(name=platform, defaults={"rests_until": until})


def wait_asked(blog: Blog, platform: str) -> float:
    """Seconds for which the blog's server, or the whole platform, still wants to be left alone."""
    rests, now = Platform.objects.filter(name=platform).values_list("rests_until", flat=True), timezone.now()
    return (max(filter(None, [now, blog.queue.retry_after, *rests])) - now).total_seconds()


@transaction.atomic
def claim(limit: int, only: Collection[int] | None = None, suspect_due_by: datetime | None = None) -> ClaimedBlogs:
    """Takes one isolated blog and no other, if one was due by the time given."""
    job = job_state.locked(spending.JOB)  # claims take turns, which makes the count of live leases exact across workers
    now = timezone.now()
    entries = Q() if only is None else Q(pk__in=list(only))
    platforms = dict(_platforms())
    resting = {name for name, until in platforms.items() if until and until > now}
    if suspect_due_by:
        isolated = entries & Q(state=QueueState.ISOLATED, due_at__lte=suspect_due_by)
        if suspect := _head(isolated & ~Q(platform__in=resting), 1):
            return _lease(suspect, job, now, more=True)

    if lapsed := [entry.blog_id for entry in _head(entries & _lapsed(now), 1000)]:
        QueueEntry.objects.filter(pk__in=lapsed).update(state=QueueState.REQUESTED, lease=0, lapses=F("lapses") + 1)
    busy = Counter(_in_use(now))
    due = entries & Q(due_at__lte=now)
    contenders = [each for part, patience in PATIENCE.items() for each in _head(due & part, limit, patience)]
    for name in [name for name in platforms if name not in resting and busy[name] < PER_PLATFORM][:limit]:
        contenders += _head_of_platform(entries, name, PER_PLATFORM - busy[name], now)

    if suspects := [each.blog_id for each in contenders if each.lapses == QueueEntry.SUSPECTED]:
        QueueEntry.objects.filter(pk__in=suspects).update(state=QueueState.ISOLATED, due_at=now)
    taken, blocked = _choose([each for each in contenders if each.blog_id not in suspects], limit, busy, resting)
    _set_aside(blocked)
    return _lease(taken, job, now, more=len(taken) == limit or bool(blocked or suspects))


def _choose(
    contenders: list[Contender], limit: int, busy: Counter[str], resting: set[str]
) -> tuple[list[Contender], list[Contender]]:
    """Those to poll now, and those that must begin to wait for their platform."""
    taken: list[Contender] = []
    blocked: list[Contender] = []
    for each in sorted(contenders):
        must_rest = each.platform in resting and each.state != QueueState.ORDERED
        if must_rest or busy[each.platform] >= PER_PLATFORM:
            if each.state not in (QueueState.ORDERED, QueueState.WAITING):
                blocked.append(each)
        elif len(taken) < limit:
            busy[each.platform] += 1
            taken.append(each)
    return taken, blocked


def _lease(taken: list[Contender], job: Job, now: datetime, more: bool) -> ClaimedBlogs:
    scale = spending.pace_of(job.state).scale
    if not taken:
        return ClaimedBlogs([], scale, more)
    blogs = leases.grant([each.blog_id for each in taken], now)
    spending.count_polls(job, sum(each.state not in (QueueState.REQUESTED, QueueState.ORDERED) for each in taken))
    tallies.add("polls", now, len(taken))
    return ClaimedBlogs(blogs, scale, more)


def _lapsed(now: datetime) -> Q:
    return Q(state=QueueState.LEASED, lease_ends_at__lte=now)


def _head(entries: Q, count: int, patience: timedelta = timedelta(0), by: str = "due_at") -> list[Contender]:
    return [
        Contender(at + patience, pk, platform, state, lapses, patience)
        for at, pk, platform, state, lapses in _first(entries, by=by, count=count)
    ]


@prepared
def _first(entries: Q, *, by: str, count: int) -> QuerySet[Any, Any]:
    rows = QueueEntry.objects.filter(entries).select_for_update(skip_locked=True).order_by(by)
    return rows.values_list(by, "pk", "platform", "state", "lapses")[:count]


def _head_of_platform(entries: Q, name: str, count: int, now: datetime) -> list[Contender]:
    """A platform for which nobody waits any longer is forgotten."""
    waiting = Q(state=QueueState.WAITING, platform=name)
    head = _head(entries & waiting, count, by="deadline")
    if not head and not QueueEntry.objects.filter(waiting).exists():
        Platform.objects.filter(name=name).exclude(rests_until__gt=now).delete()
    return head


def _set_aside(blocked: list[Contender]) -> None:
    """While they wait for their platform, they stand in nobody else's way."""
    if not blocked:
        return
    Platform.objects.bulk_create(
        [Platform(name) for name in {each.platform for each in blocked}], ignore_conflicts=True
    )
    by_patience = defaultdict(list)
    for each in blocked:
        by_patience[each.patience].append(each.blog_id)
    for patience, ids in by_patience.items():
        QueueEntry.objects.filter(pk__in=ids).update(state=QueueState.WAITING, deadline=F("due_at") + patience, lease=0)
