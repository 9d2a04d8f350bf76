"""Asks whether posts that left their feed early have been deleted by their authors."""

from collections import Counter
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import platform_of
from aggregator.models import Blog, Platform, Post
from aggregator.models.transitions import Event
from aggregator.store.posts import moderating

MAX_POSTS_PER_RUN = 50
MAX_REQUESTS_PER_PLATFORM = 2
MIN_TIME_BETWEEN_CHECKS = timedelta(minutes=1)
WAIT_FOR_PAUSED_PLATFORM = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=14)


def note_missing(blog: Blog, post_ids: set[int]) -> None:
    """Has the pages of these posts, which have left their feed, checked soon."""
    if post_ids:
        now = timezone.now()
        posts = blog.posts.filter(pk__in=post_ids, state=Post.State.PUBLIC).exclude(url="")
        posts.update(missing_since=now, check_at=now)


def any_due() -> bool:
    return _due(timezone.now()).exists()


def _due(now: datetime) -> QuerySet[Post]:
    # A held blog must alter nothing public. This is a subquery because, with a join, SQLite would read every post.
    held_blogs = Blog.objects.filter(status=Blog.Status.HELD)
    return Post.objects.filter(check_at__lte=now).exclude(blog__in=held_blogs)


def check_missing_posts() -> int:
    """Requests the pages of some missing posts, withdraws those that are gone, and returns how many it requested."""
    now = timezone.now()
    posts_by_platform: Counter[str] = Counter()
    answers = {}
    for post in _due(now).only("url", "missing_since", "check_at").order_by("check_at")[:MAX_POSTS_PER_RUN]:
        platform = platform_of(post.url)
        posts_by_platform[platform] += 1
        unclaimed = Post.objects.filter(pk=post.pk, check_at=post.check_at)  # another worker may take it first
        if posts_by_platform[platform] > MAX_REQUESTS_PER_PLATFORM:
            unclaimed.update(check_at=now)  # it goes to the back of the line
        elif Platform.objects.filter(name=platform, rests_until__gt=now).exists():
            unclaimed.update(check_at=now + WAIT_FOR_PAUSED_PLATFORM)
        elif unclaimed.update(check_at=_next_check(post, now)):
            answers[post.pk] = outbound.start(outbound.Request(post.url, max_bytes=2_000_000, max_seconds=10))
    for post_id, answer in answers.items():
        if not answer.exception() and answer.result().status in (404, 410):
            still_missing = Post.objects.filter(pk=post_id, missing_since__isnull=False)
            moderating.apply_to_posts(still_missing, Event.VANISH)
    return len(answers)


def _next_check(post: Post, now: datetime) -> datetime | None:
    """A page often outlives its entry in some cache, so one that still answers is asked again, ever more rarely."""
    missing_for = now - (post.missing_since or now)
    if missing_for >= GIVE_UP_AFTER:
        return None
    return now + max(missing_for, MIN_TIME_BETWEEN_CHECKS)
