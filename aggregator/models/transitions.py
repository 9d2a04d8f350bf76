"""Lists every way in which a blog's status or a post's state can change. Admin, REST and polling all obey it.

`store/blogs/status.py` and `store/posts/visibility.py` carry the changes out.
"""

from enum import StrEnum, auto
from typing import NamedTuple

from aggregator.models.blogs import Blog
from aggregator.models.posts import Post

Status = Blog.Status
State = Post.State


class Event(StrEnum):
    """Something that happens to a blog or a post."""

    # An admin does these.
    APPROVE = auto()
    RELEASE = auto()
    PAUSE = auto()
    RESUME = auto()
    HIDE = auto()
    RESTORE = auto()
    ERASE = auto()
    # A blog's owner does these.
    RETRACT = auto()
    REINSTATE = auto()
    # An admin or a poll does this.
    HOLD = auto()
    # Polls do these.
    GIVE_UP = auto()
    REVIVE = auto()
    VANISH = auto()
    REAPPEAR = auto()


class Transition(NamedTuple):
    """The statuses or states in which an event can happen, and the one to which it leads."""

    sources: tuple[str, ...]
    target: str


# As a target, this stands for whatever the blog or the post was before it was hidden or paused.
BACK = "back"

BLOG_TRANSITIONS = {
    Event.APPROVE: Transition((Status.PENDING,), Status.ACTIVE),
    Event.HOLD: Transition((Status.ACTIVE, Status.GONE), Status.HELD),
    Event.RELEASE: Transition((Status.HELD,), Status.ACTIVE),
    Event.GIVE_UP: Transition((Status.ACTIVE,), Status.GONE),
    Event.REVIVE: Transition((Status.GONE,), Status.ACTIVE),
    # A pending blog cannot be paused, because a paused blog is public.
    Event.PAUSE: Transition((Status.ACTIVE, Status.HELD, Status.GONE), Status.PAUSED),
    Event.RESUME: Transition((Status.PAUSED,), BACK),
    Event.HIDE: Transition((Status.ACTIVE, Status.PENDING, Status.HELD, Status.PAUSED, Status.GONE), Status.HIDDEN),
    Event.RESTORE: Transition((Status.HIDDEN,), BACK),
}

POST_TRANSITIONS = {
    Event.RELEASE: Transition((State.HELD,), State.PUBLIC),
    Event.VANISH: Transition((State.PUBLIC,), State.DELETED),
    Event.REAPPEAR: Transition((State.DELETED,), State.PUBLIC),
    Event.RETRACT: Transition((State.PUBLIC,), State.RETRACTED),
    Event.REINSTATE: Transition((State.RETRACTED,), State.PUBLIC),
    Event.HIDE: Transition((State.PUBLIC, State.HELD, State.RETRACTED, State.DELETED), State.HIDDEN),
    Event.RESTORE: Transition((State.HIDDEN,), BACK),
    Event.ERASE: Transition((State.PUBLIC, State.HELD, State.RETRACTED, State.DELETED, State.HIDDEN), State.ERASED),
}


def can_happen(event: Event, row: Blog | Post) -> bool:
    if isinstance(row, Blog):
        return row.status in BLOG_TRANSITIONS[event].sources
    if event == Event.RESTORE:
        # Restore also brings back a post that only a rule hides.
        return row.shown_state == State.HIDDEN
    return row.state in POST_TRANSITIONS[event].sources
