"""An admin's changes to a blog."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone

from aggregator.blogs.lookup import blog_with_feed
from aggregator.blogs.saving import save_changes
from aggregator.blogs.status import apply_event, move_to_status
from aggregator.changelog.recording import Recorder, recording
from aggregator.core.addresses import checked_address, host_of
from aggregator.core.bulk_rows import save_fields
from aggregator.core.errors import Conflict
from aggregator.core.text import clean_line
from aggregator.models import Blog, FeedMemory, QueueState, Subscription
from aggregator.models.transitions import Event, can_happen


def edit(blog_id: int, *, status: str = "", groups: Iterable[str] | None = None, **fields: Any) -> Blog:
    """The fields may be name, description, url and feed_url."""
    with recording() as log:
        blog = Blog.objects.locked().get(pk=blog_id)
        old_status = blog.status
        fields = {name: value for name, value in _cleaned(fields).items() if value != getattr(blog, name)}
        if "name" in fields:
            fields["name_is_fixed"] = bool(fields["name"])
            fields["name"] = fields["name"] or blog.memory.feed_title or host_of(blog.feed_url)
        if "feed_url" in fields:
            _prepare_for_new_feed(blog, fields["feed_url"], log)
        save_changes(blog, log, groups=groups, **fields)
        if status and status != old_status:
            move_to_status(blog, status, log)
        if "feed_url" in fields:
            restart_polling(blog, old_status, QueueState.ORDERED)
        elif blog.status != old_status:
            restart_polling(blog, old_status)
    return blog


def decide(blog_id: int, event: Event) -> Blog:
    """Approves, releases, pauses, resumes, hides or restores."""
    with recording() as log:
        blog = Blog.objects.locked().get(pk=blog_id)
        old_status = blog.status
        apply_event(blog, event, log)
        restart_polling(blog, old_status)
    return blog


def restart_polling(blog: Blog, old_status: str, state: QueueState = QueueState.SCHEDULED) -> None:
    """The blog is due at once, if it is polled at all. A poll in flight loses its lease."""
    now, is_polled = timezone.now(), blog.status not in Blog.UNPOLLED
    save_fields(blog.memory, **FeedMemory.NO_VALIDATORS)
    save_fields(blog.health, failures=0, failing_since=None, moved_to="")
    if is_polled:
        save_fields(blog.queue, state=state, due_at=now, lease=0)
    else:
        save_fields(blog.queue, state=QueueState.SCHEDULED, due_at=None, lease=0)
    if is_polled and old_status in Blog.UNPOLLED:  # its hub was told 410 meanwhile
        save_fields(blog.queue, pushed_until=None)
        Subscription.objects.filter(blog=blog).update(request_at=now, expires_at=None)


def _prepare_for_new_feed(blog: Blog, feed_url: str, log: Recorder) -> None:
    if (owner := blog_with_feed(feed_url)) and owner != blog:
        raise Conflict(f"That feed already belongs to {owner.name} (blog {owner.pk}).")
    save_fields(blog.memory, feed_title="", renamed_at=None)  # the admin vouches for whatever the feed calls itself
    save_fields(blog.health, address_is_untried=True)
    if can_happen(Event.REVIVE, blog):
        apply_event(blog, Event.REVIVE, log)


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    cleaned = fields | {name: clean_line(fields[name]) for name in ("name", "description") if name in fields}
    if fields.get("url"):
        cleaned["url"] = checked_address("url", fields["url"])
    if "feed_url" in fields:
        cleaned["feed_url"] = checked_address("feed_url", fields["feed_url"])
    return cleaned
