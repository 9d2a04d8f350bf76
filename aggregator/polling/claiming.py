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

from aggregator import jobs, tallies
from aggregator.models import Blog, Platform
from aggregator.polling import pacing
from aggregator.polling.lines import ASKED, LEASED, ORDERED, platform_line

LEASE = timedelta(seconds=75)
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


@dataclass(frozen=True)
class Claim:
    blogs: list[Blog]
    scale: float
    more: bool  # another claim may find more at once


def due(now: datetime) -> QuerySet[Blog]:
    return Blog.objects.filter(line__in=PATIENCE, next_poll_at__lte=now)


def anything_due(now: datetime) -> bool:
    return due(now).exists() or Platform.objects.exclude(rests_until__gt=now).exists()


@transaction.atomic
def claim(limit: int, only: Collection[int] | None = None) -> Claim:
    job = jobs.locked(pacing.JOB)  # claims take turns, which makes the count of live leases exact across workers
    now = timezone.now()
    busy = Counter(Blog.objects.filter(line=LEASED, next_poll_at__gt=now).values_list("platform", flat=True))
    platforms = dict(Platform.objects.values_list("name", "rests_until"))
    resting = {name for name, until in platforms.items() if until and until > now}

    blogs = Blog.objects.all() if only is None else Blog.objects.filter(pk__in=only)
    waiting = [blog for line in PATIENCE for blog in _head(blogs.filter(next_poll_at__lte=now), line, limit)]
    for name in [name for name in platforms if name not in resting and busy[name] < PER_PLATFORM][:limit]:
        waiting += (head := _head(blogs, platform_line(name), PER_PLATFORM - busy[name]))
        if not head and not Blog.objects.filter(line=platform_line(name)).exists():
            Platform.objects.filter(name=name).exclude(rests_until__gt=now).delete()

    taken: list[Waiting] = []
    blocked: list[Waiting] = []
    for blog in sorted(waiting):
        rests = blog.platform in resting and blog.line != ORDERED
        if rests or busy[blog.platform] >= PER_PLATFORM:
            if blog.line != ORDERED and blog.line in PATIENCE:
                blocked.append(blog)
        elif len(taken) < limit:
            busy[blog.platform] += 1
            taken.append(blog)
    _set_aside(blocked)

    leased = Blog.objects.filter(pk__in=[blog.id for blog in taken])
    if taken:
        leased.update(line=LEASED, next_poll_at=now + LEASE, lease=secrets.randbits(62) + 1, poll_again=False)
        pacing.count_polls(job, sum(blog.line not in (ASKED, ORDERED) for blog in taken))
        tallies.add("polls", now, len(taken))
    return Claim(list(leased), pacing.pace_of(job.state).scale, more=len(taken) == limit or bool(blocked))


def hand_back(blogs: list[Blog]) -> None:
    """Ends leases early, so that a worker's shutdown delays no blog."""
    mine = Blog.objects.filter(pk__in=[blog.pk for blog in blogs], lease__in={blog.lease for blog in blogs})
    mine.update(lease=0, line=F("tier"), next_poll_at=timezone.now())


def rest(platform: str, until: datetime) -> None:
    Platform.objects.update_or_create(name=platform, defaults={"rests_until": until})


def _head(blogs: QuerySet[Blog], line: str, count: int) -> list[Waiting]:
    blogs = blogs.select_for_update(skip_locked=True).filter(line=line).order_by("next_poll_at")
    patience = PATIENCE.get(line, timedelta(0))
    rows = blogs.values_list("next_poll_at", "pk", "platform")[:count]
    return [Waiting(at + patience, pk, platform, line) for at, pk, platform in rows if at]


def _set_aside(blocked: list[Waiting]) -> None:
    """Moves blogs to their platform's own line, where they stand in nobody else's way."""
    moves = defaultdict(list)
    for blog in blocked:
        moves[blog.platform, blog.line].append(blog.id)
    Platform.objects.bulk_create([Platform(name) for name in {name for name, _ in moves}], ignore_conflicts=True)
    for (name, line), ids in moves.items():
        place = F("next_poll_at") + PATIENCE[line]
        Blog.objects.filter(pk__in=ids).update(line=platform_line(name), next_poll_at=place, lease=0)
