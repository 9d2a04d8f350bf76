"""Changes that a person makes to a blog."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.utils import timezone

from aggregator.core.addresses import checked_address, host_of
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line, without_controls
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.topic_filters import RULES, checked_rule
from aggregator.models import Blog, BlogWork, FeedMemory, QueueState, Subscription
from aggregator.models.transitions import Event
from aggregator.store.blogs import moving
from aggregator.store.blogs.saving import save_changes
from aggregator.store.blogs.status import apply_event, move_to_status
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.posts import blog_work
from aggregator.store.posts.categories import checked_slugs


def edit(blog_id: int, **changes: Any) -> Blog:
    """Takes what `change` does, and goes on with the work that this leaves for the blog's stored posts."""
    with recording() as log:
        change(_locked(blog_id), log, **changes)
    blog_work.catch_up(blog_id)
    return Blog.objects.with_polling_state().get(pk=blog_id)


def change(
    blog: Blog,
    log: Recorder,
    *,
    status: str = "",
    groups: Iterable[str] | None = None,
    categories: Iterable[str] | None = None,
    feed_url: str = "",
    is_vouched_for: bool = True,
    **given: Any,
) -> None:
    """A locked blog. Each of `Blog.DETAILS` that is given outlives every poll, and an empty one follows the feed.

    `is_vouched_for` says that staff chose the feed address for this very blog.
    """
    old_status, feed_url, fields = blog.status, feed_url and checked_address("feed_url", feed_url), checked(given)
    if is_moving := feed_url not in ("", blog.feed_url):
        moving.move(blog, feed_url, log, is_vouched_for=is_vouched_for)
    chosen = [name for name in Blog.DETAILS if fields.get(name, name in blog.chosen)]
    fields |= {name: from_feed(blog, name) for name in Blog.DETAILS if fields.get(name) == ""}
    save_changes(blog, log, groups=groups, chosen=chosen, **fields)
    if categories is not None:
        save_changes(blog, log, categories=checked_slugs(categories))
        blog_work.begin(blog, BlogWork.Kind.CATEGORISE, log)
    if status and status != blog.status:
        move_to_status(blog, status, log)
    if is_moving or blog.status != old_status:
        restart_polling(blog, old_status)
    if is_moving and is_vouched_for and blog.queue.due_at:
        save_fields(blog.queue, state=QueueState.ORDERED, due_at=timezone.now())


def from_feed(blog: Blog, name: str) -> str:
    """What one of its details would be, had nobody chosen it."""
    said = blog.memory.details.get(name) or ("" if name in blog.chosen else getattr(blog, name))
    return said or (blog.memory.feed_title or host_of(blog.feed_url) if name == "name" else "")


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """A blog's own columns, as they are stored."""
    return {name: _checked(name, value) for name, value in given.items()}


def _checked(name: str, value: Any) -> Any:
    if name in RULES:
        return checked_rule(name, value)
    if name == "excerpt_only":
        return bool(value)
    if name == "notes":
        return "\n".join(without_controls(value or "").strip().splitlines())
    line = clean_line(value or "")
    if line and name in ("url", "image_url"):
        return checked_address(name, line)
    if line and name == "language" and not (line := primary_tag(line)):
        raise Invalid("language", "Give a language's code, such as en, si or ta.")
    return line


def decide(blog_id: int, event: Event) -> Blog:
    """Approves, holds, releases, pauses, resumes, hides or restores."""
    with recording() as log:
        blog = _locked(blog_id)
        old_status = blog.status
        apply_event(blog, event, log)
        restart_polling(blog, old_status)
    blog_work.catch_up(blog_id)
    return blog


def _locked(blog_id: int) -> Blog:
    return Blog.objects.locked().exclude(status=Blog.REMOVED).get(pk=blog_id)


def restart_polling(blog: Blog, old_status: str) -> None:
    """The blog is due as soon as its server allows, if it is polled at all. A poll in flight loses its lease."""
    now, is_polled = timezone.now(), blog.status not in Blog.UNPOLLED
    save_fields(blog.memory, **FeedMemory.NO_VALIDATORS)
    save_fields(blog.health, failures=0, moved_to="")
    due_at = max(now, blog.queue.retry_after or now) if is_polled else None
    save_fields(blog.queue, state=QueueState.SCHEDULED, due_at=due_at, lease=0)
    if is_polled and old_status in Blog.UNPOLLED:  # its hub was told 410 meanwhile
        save_fields(blog.queue, pushed_until=None)
        Subscription.objects.filter(blog=blog).update(request_at=now, expires_at=None)
