"""Changing a blog's status, by the table in `models/transitions.py`."""

import secrets

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict
from aggregator.models import Blog, BlogWork, ListEntry, Submission
from aggregator.models.transitions import BACK, BLOG_TRANSITIONS, Event, can_happen
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import blog_work

UNDONE_BY: dict[str, Event] = {Blog.Status.HIDDEN: Event.RESTORE, Blog.Status.PAUSED: Event.RESUME}


def apply_event(blog: Blog, event: Event, log: Recorder) -> None:
    """To a locked blog."""
    if not can_happen(event, blog):
        raise Conflict(f"This blog is {blog.status}, so “{event}” does not apply to it.")
    status, earlier = BLOG_TRANSITIONS[event].target, list(blog.earlier_statuses)
    if status == BACK:
        status = earlier.pop() if earlier else Blog.Status.ACTIVE
    elif status in UNDONE_BY:
        earlier.append(blog.status)
    if event == Event.APPROVE:
        blog.submissions.update(status=Submission.Status.APPROVED)
        # It has had only a preview, so its first import is still to come.
        save_fields(blog.health, last_read_at=None, stored_bytes=0)
    elif blog.status == Blog.Status.PENDING:
        blog.submissions.update(status=Submission.Status.REFUSED)
    if event == Event.RESTORE:
        ListEntry.objects.filter(blog=blog, state=ListEntry.State.DROPPED).update(state=ListEntry.State.ADDED)
        save_fields(blog, has_left=False)
    if status == Blog.Status.PENDING:
        _reopen_requests(blog)
    save_changes(blog, log, status=status, earlier_statuses=earlier)
    if event == Event.RELEASE:
        blog_work.begin(blog, BlogWork.Kind.RELEASE, log)
        save_fields(blog.memory, reading_version="")  # edits that waited are found by reading the feed whole


def _reopen_requests(blog: Blog) -> None:
    """Hiding the blog refused its requests to join, and it is by a request that a waiting blog is listed."""
    if not blog.submissions.update(status=Submission.Status.PENDING, reason=""):
        blog.submissions.create(key=secrets.token_urlsafe(24), url=blog.feed_url)


def move_to_status(blog: Blog, wanted: str, log: Recorder) -> None:
    """For callers that name a status, not an event. A hidden or paused blog first goes back to what it was."""
    was_held = blog.status == Blog.Status.HELD
    while blog.status != wanted and blog.status in UNDONE_BY and wanted != Blog.Status.HIDDEN:
        apply_event(blog, UNDONE_BY[blog.status], log)
    if blog.status == wanted:
        return
    events = [event for event, it in BLOG_TRANSITIONS.items() if it.target == wanted and blog.status in it.sources]
    if not events:
        raise Conflict(f"A blog that is {blog.status} cannot be made {wanted}.")
    if events[0] != Event.RELEASE or was_held:  # publishing held posts is a decision of its own
        apply_event(blog, events[0], log)
