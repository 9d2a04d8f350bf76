"""When a blog is next due: what the schedule says, given all that is stored about the blog."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from aggregator.feeds.results import Hints
from aggregator.models import Blog
from aggregator.rules.schedule import timing
from aggregator.rules.schedule.rhythm import Rhythm

GONE_INTERVAL = timedelta(days=30)
SAFETY_POLL = 4 * 3600  # seconds between polls of a blog whose hub pushes
DISPROVED_HINT = 3400  # seconds: an hour, less the most that the schedule adds


def due_at(blog: Blog, rhythm: Rhythm, now: datetime, *, scale: float, failures: int, fresh_for: int) -> datetime:
    if blog.status == Blog.Status.GONE:
        return now + GONE_INTERVAL
    if failures:
        return now + timedelta(seconds=timing.backoff(failures, random.random()))
    hints = hints_of(blog, now, fresh_for)
    due = timing.next_poll(rhythm, now.timestamp(), scale=scale, jitter=random.random(), hints=hints)
    return datetime.fromtimestamp(due, UTC)


def hints_of(blog: Blog, now: datetime, fresh_for: int = 0) -> Hints:
    """What the blog asks for, as far as it is believed."""
    stored, pushed_until = blog.memory.hints, blog.queue.pushed_until
    interval = max(stored.get("min_interval", 0), fresh_for)
    if interval > DISPROVED_HINT and _posts_within(blog, interval):
        interval = DISPROVED_HINT
    if pushed_until and pushed_until > now:
        interval = max(interval, SAFETY_POLL)
    return Hints(interval, tuple(stored.get("skip_hours", ())), tuple(stored.get("skip_days", ())))


def _posts_within(blog: Blog, seconds: int) -> bool:
    """Whether two of its posts came that close together, or one came while we were waiting as it had asked."""
    posts = blog.memory.rhythm.get("posts", ())
    has_posted = bool(posts) and posts[-1] >= int(blog.added_at.timestamp())
    return has_posted or any(after - before < seconds for before, after in pairwise(posts))
