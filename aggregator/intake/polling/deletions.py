"""Asking whether posts that left their feed early have been deleted by their authors."""

from collections import Counter
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import platform_of
from aggregator.core.db.prepared import prepared
from aggregator.models import Blog, Platform, Post
from aggregator.models.transitions import Event
from aggregator.store.posts import moderating

AT_ONCE = 50
PER_PLATFORM = 2
GIVE_UP = timedelta(days=14)


def suspect(blog: Blog, missing: set[int]) -> None:
    if missing:
        now = timezone.now()
        posts = blog.posts.filter(pk__in=missing, state=Post.State.PUBLIC).exclude(url="")
        posts.update(missing_since=now, check_at=now)


def any_due() -> bool:
    return bool(_one_due(timezone.now()))


def _due(now: datetime) -> QuerySet[Post]:
    """A held blog alters nothing public. With a join, SQLite would go through every blog's posts."""
    return Post.objects.filter(check_at__lte=now).exclude(blog__in=Blog.objects.filter(status=Blog.Status.HELD))


_one_due = prepared(lambda now: _due(now).order_by().values_list("pk")[:1])


def check_missing_posts() -> int:
    """A page often outlives its entry in some cache, so one that still answers is asked again, ever more rarely."""
    now, asked, answers = timezone.now(), Counter[str](), []
    for post in _due(now).only("url", "missing_since", "check_at").order_by("check_at")[:AT_ONCE]:
        platform, missing_for = platform_of(post.url), now - (post.missing_since or now)
        mine = Post.objects.filter(pk=post.pk, check_at=post.check_at)
        next_check = now + max(missing_for, timedelta(minutes=1)) if missing_for < GIVE_UP else None
        asked[platform] += 1
        if asked[platform] > PER_PLATFORM:
            mine.update(check_at=now)
        elif Platform.objects.filter(name=platform, rests_until__gt=now).exists():
            mine.update(check_at=now + timedelta(minutes=10))
        elif mine.update(check_at=next_check):
            answers.append((post, outbound.start(outbound.Request(post.url, max_bytes=2_000_000, max_seconds=10))))
    for post, answer in answers:
        if not answer.exception() and answer.result().status in (404, 410):
            still_missing = Post.objects.filter(pk=post.pk, missing_since__isnull=False)
            moderating.apply_to_posts(still_missing, Event.VANISH)
    return len(answers)
