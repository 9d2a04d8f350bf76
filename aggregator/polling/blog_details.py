"""What a feed says of its blog, and whether to believe it."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.utils import timezone

from aggregator.blogs.editing import blog_with_feed, save_changes
from aggregator.changelog.recording import Recorder
from aggregator.core.urls import without_secrets
from aggregator.identity import ownership
from aggregator.ingest.comparing import Comparison
from aggregator.ingest.writing import usual_language
from aggregator.models import Blog, Poll
from aggregator.polling.ending import Outcome

RENAME_GAP = timedelta(days=1)  # each post carries its blog's name and address, and is logged and indexed anew


def looks_taken_over(blog: Blog, decision: Comparison) -> bool:
    links = (row.url for row in decision.rows)
    return ownership.looks_taken_over(blog.feed_title, links, decision.parsed.feed, decision.plan)


def refusal(blog: Blog, decision: Comparison, moved_to: str, log: Recorder) -> Outcome | None:
    """The end of a poll whose document is not to be taken for this blog's."""
    feed = decision.parsed.feed
    if moved_to:
        doubt = ownership.doubt_about_move(blog.feed_url, moved_to, blog.feed_title, feed, decision.plan)
        if blog_with_feed(moved_to) not in (None, blog):
            doubt = "is another blog's feed here"
        if doubt:
            save_changes(blog, log, moved_to=moved_to, etag="", last_modified="", body_digest=0)
            problem = f"The feed redirects to {without_secrets(moved_to)}, which {doubt}. An admin has to decide."
            return Outcome(Poll.Result.FAILED, problem)
    # A parked domain or a new install starts empty, and must not wipe what a takeover is told by.
    is_emptied = blog.last_entries and not (feed.entries or feed.unchanged or feed.cut_off)
    return Outcome(Poll.Result.UNCHANGED) if is_emptied else None


def describe(blog: Blog, decision: Comparison, moved_to: str, log: Recorder) -> bool:
    """False where a new name or site address has to wait."""
    feed, now = decision.parsed.feed, timezone.now()
    languages = [row.language for row in decision.rows] + [item.entry.language for item in decision.plan.new]
    language = usual_language(languages) if decision.plan.new else ""
    fields: dict[str, Any] = {
        "feed_url": moved_to or blog.feed_url,
        "moved_to": "",
        "feed_title": feed.title[:300] or blog.feed_title,
        "description": feed.description or blog.description,
        "language": language or blog.language or feed.language.lower().partition("-")[0][:35],
        "hints": {name: value if isinstance(value, int) else list(value) for name, value in asdict(feed.hints).items()},
    }
    if feed.icon_url and feed.icon_url != blog.image_url:
        fields |= {"image_url": feed.icon_url, "image_is_dead": False}
    name, url = blog.name if blog.name_is_fixed else feed.title[:300] or blog.name, feed.site_url or blog.url
    is_renamed = (name, url) != (blog.name, blog.url)
    must_wait = is_renamed and blog.renamed_at and abs(now - blog.renamed_at) < RENAME_GAP
    if is_renamed and not must_wait:
        fields |= {"name": name, "url": url, "renamed_at": now if blog.post_count else None}
    save_changes(blog, log, **fields)
    return not must_wait
