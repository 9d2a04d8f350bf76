"""Changes a blog's status, by the table in `models/transitions.py`."""

from typing import Any

from aggregator.core.errors import Conflict
from aggregator.models import Blog, BlogWork, ListEntry, Submission
from aggregator.models.transitions import BACK, BLOG_TRANSITIONS, Event, can_happen
from aggregator.store.blogs import answering
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import blog_work

# The statuses that cover an earlier one, each with the event that uncovers it again.
UNDONE_BY: dict[str, Event] = {Blog.Status.HIDDEN: Event.RESTORE, Blog.Status.PAUSED: Event.RESUME}


def apply_event(blog: Blog, event: Event, log: Recorder) -> None:
    """Applies an event to a locked blog. Raises `Conflict` if the blog's status does not allow it."""
    if not can_happen(event, blog):
        raise Conflict(f"This blog is {blog.status}, so “{event}” does not apply to it.")
    status = BLOG_TRANSITIONS[event].target
    earlier = list(blog.earlier_statuses)
    if status == BACK:
        status = earlier.pop() if earlier else Blog.Status.ACTIVE
    elif status in UNDONE_BY:
        earlier.append(blog.status)
    fields: dict[str, Any] = {"status": status, "earlier_statuses": earlier}

    if event == Event.APPROVE:
        # The blog has had only a preview, so its first import is still to come.
        blog.health.last_read_at = None
        blog.health.stored_bytes = 0
        blog.health.save(update_fields=["last_read_at", "stored_bytes"])
    if event == Event.RESTORE:
        ListEntry.objects.filter(blog=blog, state=ListEntry.State.DROPPED).update(state=ListEntry.State.ADDED)
        fields["has_left"] = False
    _update_requests(blog, status)

    save_changes(blog, log, **fields)
    if event == Event.RELEASE:
        blog_work.begin(blog, BlogWork.Kind.RELEASE, log)
        # The edits that waited while the blog was held are found by reading its feed whole.
        blog.memory.reading_version = ""
        blog.memory.save(update_fields=["reading_version"])


def _update_requests(blog: Blog, new_status: str) -> None:
    """Answers or reopens the requests to join of a blog whose status is about to change.

    Only staff can bring a blog into view, or change the status of a pending one.
    """
    if new_status == Blog.Status.PENDING:
        answering.reopen(blog)
    elif not blog.is_public and new_status not in Blog.PRIVATE:
        answering.answer(blog.submissions.all(), Submission.Status.APPROVED, by_staff=True)
    elif blog.status == Blog.Status.PENDING:
        answering.answer(blog.submissions.all(), Submission.Status.REFUSED, by_staff=True)


def move_to_status(blog: Blog, wanted: str, log: Recorder) -> None:
    """Applies the events that lead a locked blog to a status, for callers that name a status and not an event.

    A hidden or paused blog first goes back to what it was. Raises `Conflict` if no event leads on from there.
    """
    was_held = blog.status == Blog.Status.HELD
    while blog.status != wanted and blog.status in UNDONE_BY and wanted != Blog.Status.HIDDEN:
        apply_event(blog, UNDONE_BY[blog.status], log)
    if blog.status == wanted:
        return
    event = _event_between(blog.status, wanted)
    # Publishing held posts is a decision of its own, so a blog that was held underneath stays held.
    if event != Event.RELEASE or was_held:
        apply_event(blog, event, log)


def _event_between(status: str, wanted: str) -> Event:
    for event, transition in BLOG_TRANSITIONS.items():
        if transition.target == wanted and status in transition.sources:
            return event
    raise Conflict(f"A blog that is {status} cannot be made {wanted}.")
