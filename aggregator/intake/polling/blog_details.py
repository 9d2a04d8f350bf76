"""Gives a blog the name, addresses, description, language and icon that its feed states. What a person chose stays."""

from collections import Counter
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from aggregator.feeds.results import Feed
from aggregator.intake.ingest.comparing import Comparison
from aggregator.models import Blog, Post
from aggregator.store.blogs.details import unchosen_detail
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Recorder

# Each post carries its blog's name and address, so a rename has every post logged and indexed again.
MIN_TIME_BETWEEN_RENAMES = timedelta(days=1)
RENAMING_FIELDS = ("name", "url")


def take_from_feed(blog: Blog, comparison: Comparison, feed_url: str, log: Recorder) -> None:
    """Saves the locked blog's details, and updates its `memory` and `health`, which the caller must save."""
    feed = comparison.parsed.feed
    memory = blog.memory
    now = timezone.now()
    stated = _stated_by(feed) | {"language": _language(blog, comparison)}
    memory.details = memory.details | {name: value for name, value in stated.items() if value}
    memory.feed_title = stated["name"] or memory.feed_title
    memory.hints = _hints_as_json(feed)
    blog.health.moved_to = ""

    fields = {name: unchosen_detail(blog, name) for name in memory.details if name not in blog.chosen}
    if has_rename_waiting(blog, feed) and _may_rename(blog, now):
        memory.renamed_at = now if blog.post_count else None
    else:
        fields = {name: value for name, value in fields.items() if name not in RENAMING_FIELDS}
    save_changes(blog, log, feed_url=feed_url, by_redirect=True, **fields)


def has_rename_waiting(blog: Blog, feed: Feed) -> bool:
    """Returns whether the feed states a name or a site address that the blog has yet to take."""
    stated = _stated_by(feed)
    following_feed = [name for name in RENAMING_FIELDS if name not in blog.chosen]
    return any(stated[name] not in ("", getattr(blog, name)) for name in following_feed)


def _may_rename(blog: Blog, now: datetime) -> bool:
    renamed_at = blog.memory.renamed_at
    return not renamed_at or abs(now - renamed_at) >= MIN_TIME_BETWEEN_RENAMES  # the clock may have been set back


def _stated_by(feed: Feed) -> dict[str, str]:
    name = feed.title[: Blog.MAX_NAME_LENGTH]
    return {"name": name, "url": feed.site_url, "description": feed.description, "image_url": feed.icon_url}


def _hints_as_json(feed: Feed) -> dict[str, Any]:
    return {name: value if isinstance(value, int) else list(value) for name, value in asdict(feed.hints).items()}


def _language(blog: Blog, comparison: Comparison) -> str:
    """Returns the blog's language as its feed would have it, even where a person has chosen another."""
    known_language = blog.memory.details.get("language") if "language" in blog.chosen else blog.language
    return _usual_language(comparison) or known_language or comparison.parsed.feed.language


def _usual_language(comparison: Comparison) -> str:
    """Returns the commonest language of the blog's recent posts, or "" if there is no new post to judge it by."""
    new_entries = [item.entry for item in comparison.plan.new if item.entry.source_hash not in comparison.holds]
    if not new_entries:
        return ""
    shown_posts = [row for row in comparison.candidates if row.state == Post.State.PUBLIC and not row.set_aside]
    counts = Counter(post.language for post in (*shown_posts, *new_entries) if post.language)
    return max(sorted(counts), key=lambda language: counts[language], default="")
