"""Works out when a blog is next due, by asking the schedule with all that is stored about the blog."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from aggregator.feeds.results import PollingHints
from aggregator.models import Blog
from aggregator.rules.schedule import timing
from aggregator.rules.schedule.rhythm import Rhythm

GONE_INTERVAL = timedelta(days=30)
PUSHED_INTERVAL_SECONDS = 4 * 3600  # a blog whose hub pushes is still polled, in case the hub stops
DISPROVED_INTERVAL_SECONDS = 3400  # an hour, less the most that the schedule adds


def due_at(blog: Blog, rhythm: Rhythm, now: datetime, *, scale: float, failures: int, fresh_for: int) -> datetime:
    if blog.status == Blog.Status.GONE:
        return now + GONE_INTERVAL
    if failures:
        return now + timedelta(seconds=timing.backoff(failures, random.random()))
    hints = hints_of(blog, now, fresh_for)
    due = timing.next_poll(rhythm, now.timestamp(), scale=scale, jitter=random.random(), hints=hints)
    return datetime.fromtimestamp(due, UTC)


def hints_of(blog: Blog, now: datetime, fresh_for: int = 0) -> PollingHints:
    """Returns what the blog asks of its pollers, as far as we believe it."""
    stored = blog.memory.hints
    interval = max(stored.get("min_interval", 0), fresh_for)
    if interval > DISPROVED_INTERVAL_SECONDS and _has_disproved(blog, interval):
        interval = DISPROVED_INTERVAL_SECONDS
    if blog.queue.pushed_until and blog.queue.pushed_until > now:
        interval = max(interval, PUSHED_INTERVAL_SECONDS)
    return PollingHints(interval, tuple(stored.get("skip_hours", ())), tuple(stored.get("skip_days", ())))


def _has_disproved(blog: Blog, interval: int) -> bool:
    """Returns whether two of its posts came within the interval, or one came while we were waiting as it had asked."""
    post_times = blog.memory.rhythm.get("posts", ())
    has_posted_since_joining = bool(post_times) and post_times[-1] >= int(blog.added_at.timestamp())
    return has_posted_since_joining or any(later - earlier < interval for earlier, later in pairwise(post_times))
