"""Repairs the posts that were listed while this machine's clock was ahead."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from aggregator.intake.fetching import headers
from aggregator.models import Blog, Label, Post
from aggregator.rules.schedule.rhythm import Rhythm, learn
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import visibility
from aggregator.store.posts.clicks import heat
from aggregator.store.posts.saving import save_post

CLOCK_SLACK = timedelta(minutes=5)  # the machines of one site may differ a little


def pull_back_if_sure(blog: Blog, response_headers: Mapping[str, str], now: datetime) -> None:
    """Moves the blog's posts out of the future, unless its server's `Date` shows that our clock is behind now."""
    is_in_future = blog.last_post_at and blog.last_post_at > now + CLOCK_SLACK
    if is_in_future and not headers.is_server_clock_ahead(response_headers, now):
        _pull_back(blog.pk, now)


def _pull_back(blog_id: int, now: datetime) -> None:
    """Lists each post that is in the future at its own date, or now if that is in the future too."""
    with recording() as log:
        blog = Blog.objects.locked().filter(pk=blog_id).first()
        if not blog:
            return
        for post in blog.posts.filter(listed_at__gt=now).defer(*Post.TEXTS).order_by("listed_at", "pk"):
            listed_at = min(post.published_at or now, now)
            post_heat = heat(post.clicks, listed_at) if post.clicks else 0
            save_post(post, log, listed_at=listed_at, found_at=now, updated_at=now, delay=None, heat=post_heat)
            Label.objects.filter(post=post).update(listed_at=listed_at)
            log.post_updated(post)
        post_times = Rhythm.load(blog.memory.rhythm).posts
        blog.memory.rhythm = learn(Rhythm(), post_times, now.timestamp()).stored()
        blog.memory.save(update_fields=["rhythm"])
        if blog.last_post_at:
            visibility.find_last_post(blog)
