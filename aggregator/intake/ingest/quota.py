"""How much one blog may add to the database in a day. What does not fit stays in its feed, for a later poll."""

from datetime import datetime
from typing import Any

import orjson

from aggregator.core.db.bulk_rows import save_fields
from aggregator.models import Blog

DAILY_BYTES = 20_000_000
PREVIEW_BYTES = 700_000  # in all, for a blog that waits to join
ROW_BYTES = 1000  # what a post costs besides its fields
IS_OVER = f"The blog has brought its {DAILY_BYTES // 1_000_000} MB for today. Its other posts wait in its feed."


class Quota:
    """The room that a locked blog has left."""

    def __init__(self, blog: Blog, now: datetime) -> None:
        self.blog, self.today = blog, now.date()
        self.is_preview = blog.status == Blog.Status.PENDING
        is_same_period = self.is_preview or blog.health.stored_on == self.today
        self.used = blog.health.stored_bytes if is_same_period else 0
        self.is_exceeded = is_same_period and blog.health.is_over_quota

    def take(self, size: int) -> bool:
        """Says whether so many more bytes fit, and counts them if they do."""
        if size <= 0:
            return True
        if self.used + size > (PREVIEW_BYTES if self.is_preview else DAILY_BYTES):
            self.is_exceeded = not self.is_preview
            return False
        self.used += size
        return True

    def save(self) -> None:
        if self.used or self.is_exceeded:
            save_fields(self.blog.health, stored_on=self.today, stored_bytes=self.used, is_over_quota=self.is_exceeded)


def size_of(fields: dict[str, Any]) -> int:
    """The bytes that these fields of a post take. Its text is stored a second time, as words for search."""
    return 2 * len(orjson.dumps(fields))
