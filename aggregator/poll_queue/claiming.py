"""Taking due blogs under a lease.

A claim reads only the head of each line, by index, so its cost does not depend on how many blogs are due.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from aggregator.models import Blog, Job, Platform
from aggregator.poll_queue import spending
from aggregator.poll_queue.requesting import ALONE, ASKED, LEASED, ORDERED, SUSPECTED, platform_line
from aggregator.site import job_state, tallies

LEASE = timedelta(seconds=30)
AFTER_FAILURE = timedelta(seconds=15)  # or a database that takes claims and no posts would have us hammer blogs
PER_PLATFORM = 4
# Under overload the earliest deadline goes first: the hotter tiers lead, and a colder one's wait has an end.
PATIENCE = {
    ORDERED: -timedelta(days=2),
    ASKED: -timedelta(days=1),
    LEASED: timedelta(0),
    "hot": timedelta(0),
    "active": timedelta(minutes=15),
    "quiet": timedelta(hours=1),
    "dormant": timedelta(hours=4),
}


class Waiting(NamedTuple):
    deadline: datetime
    id: int
    platform: str
    line: str
    lapses: int


@dataclass(frozen=True)
class Claim:
    blogs: list[Blog]
    scale: float
    more: bool  # another claim may find more at once


def due(now: datetime) -> QuerySet[Blog]:
    return Blog.objects.filter(line__in=[*PATIENCE, ALONE], next_poll_at__lte=now)


def anything_due(now: datetime) -> bool:
    return due(now).exists() or Platform.objects.exclude(rests_until__gt=now).exists()


@transaction.atomic
def claim(limit: int, only: Collection[int] | None = None, suspect_due_by: datetime | None = None) -> Claim:
    """Takes one suspect and no other, if one was due by the time given."""
    job = job_state.locked(spending.JOB)  # claims take turns, which makes the count of live leases exact across workers
    now = timezone.now()
    busy = Counter(Blog.objects.filter(line=LEASED, next_poll_at__gt=now).values_list("platform", flat=True))
    platforms = dict(Platform.objects.values_list("name", "rests_until"))
    resting = {name for name, until in platforms.items() if until and until > now}

    blogs = Blog.objects.all() if only is None else Blog.objects.filter(pk__in=only)
    blogs_due = blogs.filter(next_poll_at__lte=now)
    if suspect_due_by:
        suspects = blogs.filter(next_poll_at__lte=suspect_due_by).exclude(platform__in=resting)
        if suspect := _head(suspects, ALONE, 1):
            return Claim(_lease(suspect, job, now), spending.pace_of(job.state).scale, more=True)
    if lapsed := [blog.id for blog in _head(blogs_due, LEASED, 1000)]:
        Blog.objects.filter(pk__in=lapsed).update(line=ASKED, lease=0, lapses=F("lapses") + 1)
    waiting = [blog for line in PATIENCE if line != LEASED for blog in _head(blogs_due, line, limit)]
    for name in [name for name in platforms if name not in resting and busy[name] < PER_PLATFORM][:limit]:
        waiting += (head := _head(blogs, platform_line(name), PER_PLATFORM - busy[name]))
        if not head and not Blog.objects.filter(line=platform_line(name)).exists():
            Platform.objects.filter(name=name).exclude(rests_until__gt=now).delete()

    if suspected := [blog.id for blog in waiting if blog.lapses == SUSPECTED]:
        Blog.objects.filter(pk__in=suspected).update(line=ALONE, next_poll_at=now)
    taken: list[Waiting] = []
    blocked: list[Waiting] = []
    for blog in sorted(blog for blog in waiting if blog.lapses != SUSPECTED):
        rests = blog.platform in resting and blog.line != ORDERED
        if rests or busy[blog.platform] >= PER_PLATFORM:
            if blog.line != ORDERED and blog.line in PATIENCE:
                blocked.append(blog)
        elif len(taken) < limit:
            busy[blog.platform] += 1
            taken.append(blog)
    _set_aside(blocked)
    more = len(taken) == limit or bool(blocked or suspected)
    return Claim(_lease(taken, job, now), spending.pace_of(job.state).scale, more)


def renew(blogs: list[Blog]) -> None:
    if blogs:
        _still_held(blogs).update(next_poll_at=timezone.now() + LEASE)


def hand_back(blogs: list[Blog], *, after_failure: bool) -> None:
    """Ends leases early, so that a worker's shutdown delays no blog."""
    due_at = timezone.now() + (AFTER_FAILURE if after_failure else timedelta(0))
    _still_held(blogs).update(lease=0, line=F("tier"), next_poll_at=due_at)


@transaction.atomic
def lease_for_push(blog_id: int) -> Blog:
    """Leaves the blog in its line. A poll in flight, which may hold an older copy, is dropped and done again."""
    blogs = Blog.objects.filter(pk=blog_id)
    blogs.update(lease=_new_lease())
    blogs.filter(line=LEASED).update(line=ASKED, next_poll_at=timezone.now() + timedelta(seconds=2))
    return blogs.get()


def rest(platform: str, until: datetime) -> None:
    Platform.objects.update_or_create(name=platform, defaults={"rests_until": until})


def _lease(taken: list[Waiting], job: Job, now: datetime) -> list[Blog]:
    leased = Blog.objects.filter(pk__in=[blog.id for blog in taken])
    if taken:
        leased.update(line=LEASED, next_poll_at=now + LEASE, lease=_new_lease(), poll_again=False)
        spending.count_polls(job, sum(blog.line not in (ASKED, ORDERED) for blog in taken))
        tallies.add("polls", now, len(taken))
    return list(leased)


def _new_lease() -> int:
    return secrets.randbits(62) + 1


def _still_held(blogs: list[Blog]) -> QuerySet[Blog]:
    return Blog.objects.filter(pk__in=[blog.pk for blog in blogs], lease__in={blog.lease for blog in blogs})


def _head(blogs: QuerySet[Blog], line: str, count: int) -> list[Waiting]:
    blogs = blogs.select_for_update(skip_locked=True).filter(line=line).order_by("next_poll_at")
    patience = PATIENCE.get(line, timedelta(0))
    rows = blogs.values_list("next_poll_at", "pk", "platform", "lapses")[:count]
    return [Waiting(at + patience, pk, platform, line, lapses) for at, pk, platform, lapses in rows if at]


def _set_aside(blocked: list[Waiting]) -> None:
    """Moves blogs to their platform's own line, where they stand in nobody else's way."""
    moves = defaultdict(list)
    for blog in blocked:
        moves[blog.platform, blog.line].append(blog.id)
    Platform.objects.bulk_create([Platform(name) for name in {name for name, _ in moves}], ignore_conflicts=True)
    for (name, line), ids in moves.items():
        place = F("next_poll_at") + PATIENCE[line]
        Blog.objects.filter(pk__in=ids).update(line=platform_line(name), next_poll_at=place, lease=0)
