"""Limits how much one blog may add to the database in a day. What does not fit stays in its feed for a later poll."""

from datetime import datetime
from typing import Any

import orjson

from aggregator.core.local_time import day_of
from aggregator.models import Blog

DAILY_BYTES = 20_000_000
PREVIEW_BYTES = 700_000  # a blog that waits to join may store this much in all
ROW_BYTES = 1000  # what a post costs besides its fields
OVER_QUOTA = f"The blog has brought its {DAILY_BYTES // 1_000_000} MB for today. Its other posts wait in its feed."


class Quota:
    """The room that a blog has left."""

    def __init__(self, blog: Blog, now: datetime) -> None:
        self.health = blog.health
        self.today = day_of(now)
        self.is_preview = blog.status == Blog.Status.PENDING
        is_same_period = self.is_preview or self.health.stored_on == self.today
        self.used = self.health.stored_bytes if is_same_period else 0
        self.is_exceeded = is_same_period and self.health.is_over_quota

    def take(self, size: int) -> bool:
        """Returns whether this many more bytes fit, and counts them if they do."""
        if size <= 0:
            return True
        limit = PREVIEW_BYTES if self.is_preview else DAILY_BYTES
        if self.used + size > limit:
            self.is_exceeded = not self.is_preview
            return False
        self.used += size
        return True

    def record(self) -> None:
        """Notes what has been used on the blog's `health`, which the caller must save."""
        if self.used or self.is_exceeded:
            self.health.stored_on = self.today
            self.health.stored_bytes = self.used
            self.health.is_over_quota = self.is_exceeded


def size_of(fields: dict[str, Any]) -> int:
    """Returns the bytes that these fields of a post take. Its text is stored a second time, as words for search."""
    return 2 * len(orjson.dumps(fields))
