"""Undoing what was stored while this machine's clock was ahead.

A time that is later than it could be means either that, or that the clock is behind now. Whatever is brought forward
here does no harm in the second case, except a post's place, which therefore moves only once its server agrees.
"""

from dataclasses import asdict
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from aggregator.changelog.recording import Type, recording
from aggregator.models import Blog, Delivery, Label, Picture, Platform, Post, Subscription
from aggregator.poll_queue.requesting import ASKED, LEASED, ORDERED
from aggregator.posts import visibility
from aggregator.posts.clicks import heat
from aggregator.schedule.rhythm import Rhythm, learn

SLACK = timedelta(minutes=5)  # the machines of one site may differ a little


def heal() -> None:
    now = timezone.now()
    later = now + SLACK
    stale = Blog.objects.filter(last_polled_at__gt=later)
    stuck = Blog.objects.filter(line__in=[LEASED, ASKED, ORDERED], next_poll_at__gt=later)
    if not (stale.exists() or stuck.exists()):
        return
    for blogs in (stuck, stale.filter(next_poll_at__isnull=False)):
        blogs.update(line=F("tier"), lease=0, next_poll_at=now, refreshed_at=None, retry_after=None)
    Platform.objects.filter(rests_until__gt=now).update(rests_until=now)
    Subscription.objects.filter(answered_at__gt=later).update(request_at=now, answered_at=now)
    Delivery.objects.filter(next_attempt_at__gt=now).update(next_attempt_at=now)
    Picture.objects.filter(touched_at__gt=later).update(touched_at=now, retry_at=now)
    Post.objects.filter(check_at__gt=later, missing_since__gt=later).update(check_at=now, missing_since=now)
    stale.update(last_polled_at=now)


def pull_back_posts(blog_id: int) -> None:
    """Lists posts from the future at their own dates, or else now."""
    now = timezone.now()
    with recording() as log:
        for blog in Blog.objects.select_for_update().filter(pk=blog_id):
            for post in blog.posts.filter(listed_at__gt=now).defer("content_html").order_by("listed_at", "pk"):
                post.listed_at, post.updated_at, post.delay = min(post.published_at or now, now), now, None
                post.heat = heat(post.clicks, post.listed_at) if post.clicks else 0
                post.save(update_fields=["listed_at", "updated_at", "delay", "heat"])
                Label.objects.filter(post=post).update(listed_at=post.listed_at)
                log.posts(Type.POST_UPDATED, blog.pk, [post.pk] if post.visible else [])
            blog.rhythm = asdict(learn(Rhythm(), Rhythm.load(blog.rhythm).posts, now.timestamp()))
            blog.save(update_fields=["rhythm"])
            visibility.recount(blog)
