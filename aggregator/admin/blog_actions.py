"""What an admin can do to a blog."""

from aggregator.admin.actions import Action
from aggregator.blogs import editing, removing
from aggregator.models import Blog
from aggregator.models.transitions import Event, can_happen
from aggregator.poll_queue import requesting


def _event(event: Event, done: str) -> Action:
    return Action(
        event.value,
        event.capitalize(),
        done,
        lambda blog: editing.decide(blog.pk, event),
        lambda blog: can_happen(event, blog),
    )


ACTIONS = (
    _event(Event.APPROVE, "Approved {}."),
    _event(Event.RELEASE, "Released {}."),
    Action(
        "accept_redirect",
        "Accept redirect",
        "Moved {} to the new feed.",
        lambda blog: editing.edit(blog.pk, feed_url=blog.health.moved_to),
        lambda blog: blog.health.moved_to,
    ),
    Action(
        "poll_now",
        "Poll now",
        "Put {} at the front of the queue.",
        requesting.poll_now,
        lambda blog: blog.status not in Blog.UNPOLLED,
        in_bulk=True,
    ),
    _event(Event.PAUSE, "Paused {}."),
    _event(Event.RESUME, "Resumed {}."),
    _event(Event.HIDE, "Hid {}."),
    _event(Event.RESTORE, "Restored {}."),
    Action(
        "delete",
        "Remove",
        "Removed {}.",
        lambda blog: removing.remove(blog.pk),
        warning="Removing a blog deletes its posts and their clicks for good, and a later import can add it again. "
        "Hiding it can be undone, and keeps it out of imports.",
    ),
)
