"""What a feed says of its blog: name, addresses, description, language and icon."""

from collections import Counter
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.utils import timezone

from aggregator.blogs.saving import save_changes
from aggregator.changelog.recording import Recorder
from aggregator.core.bulk_rows import save_fields
from aggregator.feeds.results import Feed
from aggregator.ingest.comparing import Comparison
from aggregator.models import Blog

RENAME_GAP = timedelta(days=1)  # each post carries its blog's name and address, and is logged and indexed anew


def take_from_feed(blog: Blog, comparison: Comparison, feed_url: str, log: Recorder) -> None:
    feed, memory, now = comparison.parsed.feed, blog.memory, timezone.now()
    fields: dict[str, Any] = {
        "feed_url": feed_url,
        "description": feed.description or blog.description,
        "language": _usual_language(comparison) or blog.language or feed.language.lower().partition("-")[0][:35],
    }
    if feed.icon_url and feed.icon_url != blog.image_url:
        fields |= {"image_url": feed.icon_url, "image_is_dead": False}
    renamed_at = memory.renamed_at
    if has_rename_waiting(blog, feed) and (not renamed_at or abs(now - renamed_at) >= RENAME_GAP):
        fields["name"], fields["url"] = _name_and_site(blog, feed)
        renamed_at = now if blog.post_count else None
    save_changes(blog, log, **fields)
    hints = {name: value if isinstance(value, int) else list(value) for name, value in asdict(feed.hints).items()}
    save_fields(memory, feed_title=feed.title[:300] or memory.feed_title, hints=hints, renamed_at=renamed_at)
    save_fields(blog.health, moved_to="")


def has_rename_waiting(blog: Blog, feed: Feed) -> bool:
    return _name_and_site(blog, feed) != (blog.name, blog.url)


def _name_and_site(blog: Blog, feed: Feed) -> tuple[str, str]:
    name = blog.name if blog.name_is_fixed else feed.title[:300] or blog.name
    return name, feed.site_url or blog.url


def _usual_language(comparison: Comparison) -> str:
    """Of its recent posts. It is judged again only when there is a new one."""
    if not comparison.plan.new:
        return ""
    languages = [row.language for row in comparison.candidates] + [item.entry.language for item in comparison.plan.new]
    counts = Counter(filter(None, languages))
    return max(sorted(counts), key=counts.__getitem__, default="")
