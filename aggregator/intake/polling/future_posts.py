"""Posts that were listed while this machine's clock was ahead."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from aggregator.core.db.bulk_rows import save_fields
from aggregator.intake.fetching import headers
from aggregator.models import Blog, Label, Post
from aggregator.rules.schedule.rhythm import Rhythm, learn
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import visibility
from aggregator.store.posts.clicks import heat

CLOCK_SLACK = timedelta(minutes=5)  # the machines of one site may differ a little


def pull_back_if_sure(blog: Blog, response_headers: Mapping[str, str], now: datetime) -> None:
    """A post in the future may also mean that the clock is behind now, which the blog's server would show."""
    is_in_future = blog.last_post_at and blog.last_post_at > now + CLOCK_SLACK
    if is_in_future and not headers.finds_us_slow(response_headers, now):
        _pull_back(blog.pk, now)


def _pull_back(blog_id: int, now: datetime) -> None:
    """Lists them at their own dates, or else now."""
    with recording() as log:
        for blog in Blog.objects.locked().filter(pk=blog_id):
            for post in blog.posts.filter(listed_at__gt=now).defer(*Post.TEXTS).order_by("listed_at", "pk"):
                listed_at = min(post.published_at or now, now)
                post_heat = heat(post.clicks, listed_at) if post.clicks else 0
                with log.totals.changing(post):
                    save_fields(post, listed_at=listed_at, found_at=now, updated_at=now, delay=None, heat=post_heat)
                Label.objects.filter(post=post).update(listed_at=listed_at)
                log.post_updated(post)
            rhythm = learn(Rhythm(), Rhythm.load(blog.memory.rhythm).posts, now.timestamp())
            save_fields(blog.memory, rhythm=rhythm.stored())
            if blog.last_post_at:
                visibility.find_last_post(blog)
