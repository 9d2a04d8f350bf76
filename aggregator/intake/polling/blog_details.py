"""What a feed says of its blog: name, addresses, description, language and icon. What a person chose stays."""

from collections import Counter
from dataclasses import asdict
from datetime import timedelta

from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields
from aggregator.feeds.results import Feed
from aggregator.intake.ingest.comparing import Comparison
from aggregator.models import Blog, Post
from aggregator.rules.identity.addresses import stays_with_blog
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Recorder

RENAME_GAP = timedelta(days=1)  # each post carries its blog's name and address, and is logged and indexed anew


def take_from_feed(blog: Blog, comparison: Comparison, feed_url: str, log: Recorder) -> None:
    feed, memory, now = comparison.parsed.feed, blog.memory, timezone.now()
    known_language = memory.details.get("language") if "language" in blog.chosen else blog.language
    said = _said(feed) | {"language": _usual_language(comparison) or known_language or feed.language}
    details = memory.details | {name: value for name, value in said.items() if value}
    fields = {name: value for name, value in details.items() if name not in blog.chosen}
    renamed_at = memory.renamed_at
    if has_rename_waiting(blog, feed) and (not renamed_at or abs(now - renamed_at) >= RENAME_GAP):
        renamed_at = now if blog.post_count else None
    else:
        fields |= {"name": blog.name, "url": blog.url}
    if feed_url != blog.feed_url and not stays_with_blog(blog.feed_url, feed_url):
        blog.ownerships.all().delete()  # on a shared host, a redirect may lead to a neighbour's feed
    save_changes(blog, log, feed_url=feed_url, **fields)
    hints = {name: value if isinstance(value, int) else list(value) for name, value in asdict(feed.hints).items()}
    feed_title = said["name"] or memory.feed_title
    save_fields(memory, feed_title=feed_title, details=details, hints=hints, renamed_at=renamed_at)
    save_fields(blog.health, moved_to="")


def has_rename_waiting(blog: Blog, feed: Feed) -> bool:
    said = _said(feed)
    return any(said[name] not in ("", getattr(blog, name)) for name in ("name", "url") if name not in blog.chosen)


def _said(feed: Feed) -> dict[str, str]:
    return {"name": feed.title[:300], "url": feed.site_url, "description": feed.description, "image_url": feed.icon_url}


def _usual_language(comparison: Comparison) -> str:
    """Of its recent posts. It is judged again only when there is a new one."""
    new = [item.entry for item in comparison.plan.new if item.entry.source_hash not in comparison.burst]
    if not new:
        return ""
    stored = [row.language for row in comparison.candidates if row.state == Post.State.PUBLIC and not row.set_aside]
    counts = Counter(filter(None, [*stored, *(entry.language for entry in new)]))
    return max(sorted(counts), key=counts.__getitem__, default="")
