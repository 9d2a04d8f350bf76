"""What an admin can do to a blog, and in which status."""

from collections.abc import Callable

from aggregator.admin.actions import Action
from aggregator.blogs import editing
from aggregator.models import Blog
from aggregator.moderation import decisions
from aggregator.poll_queue import requesting

Status = Blog.Status


def _make(status: Status) -> Callable[[Blog], Blog]:
    return lambda blog: editing.edit(blog.pk, status=status)


def _when(*statuses: Status) -> Callable[[Blog], bool]:
    return lambda blog: blog.status in statuses


ACTIONS = (
    Action("approve", "Approve", "Approved {}.", _make(Status.ACTIVE), _when(Status.PENDING)),
    Action("release", "Release", "Released {}.", _make(Status.ACTIVE), _when(Status.HELD)),
    Action(
        "accept_redirect",
        "Accept redirect",
        "Moved {} to the new feed.",
        lambda blog: editing.edit(blog.pk, feed_url=blog.moved_to),
        lambda blog: blog.moved_to,
    ),
    Action(
        "poll_now",
        "Poll now",
        "Put {} at the front of the line.",
        requesting.poll_now,
        lambda blog: blog.status not in Blog.UNPOLLED,
        in_bulk=True,
    ),
    # Not for a pending or a held blog: pausing and resuming it would publish it with no decision taken.
    Action("pause", "Pause", "Paused {}.", _make(Status.PAUSED), _when(Status.ACTIVE, Status.GONE)),
    Action("resume", "Resume", "Resumed {}.", decisions.restore, _when(Status.PAUSED)),
    Action("hide", "Hide", "Hid {}.", _make(Status.HIDDEN), lambda blog: blog.is_public),
    Action("restore", "Restore", "Restored {}.", decisions.restore, _when(Status.HIDDEN)),
    Action(
        "delete",
        "Remove",
        "Removed {}.",
        lambda blog: editing.remove(blog.pk),
        warning="Removing a blog deletes its posts and their clicks for good, and a later import can add it again. "
        "Hiding it can be undone, and keeps it out of imports.",
    ),
)
