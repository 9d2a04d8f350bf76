"""Every way in which the status of a blog, or the state of a post, can change. Admin, REST and polling all obey it.

`store/blogs/status.py` and `store/posts/visibility.py` carry the changes out.
"""

from enum import StrEnum, auto
from typing import NamedTuple

from aggregator.models.blogs import Blog
from aggregator.models.posts import Post

Status, State = Blog.Status, Post.State


class Event(StrEnum):
    # An admin's doing
    APPROVE = auto()
    RELEASE = auto()
    PAUSE = auto()
    RESUME = auto()
    HIDE = auto()
    RESTORE = auto()
    ERASE = auto()
    # A blog's owner's
    RETRACT = auto()
    REINSTATE = auto()
    # An admin's, or polling's
    HOLD = auto()
    # What polling finds
    GIVE_UP = auto()
    REVIVE = auto()
    VANISH = auto()
    REAPPEAR = auto()


class Transition(NamedTuple):
    sources: tuple[str, ...]
    target: str


BACK = "back"  # to whatever it was before it was hidden or paused

BLOG_TRANSITIONS = {
    Event.APPROVE: Transition((Status.PENDING,), Status.ACTIVE),
    Event.HOLD: Transition((Status.ACTIVE, Status.GONE), Status.HELD),
    Event.RELEASE: Transition((Status.HELD,), Status.ACTIVE),
    Event.GIVE_UP: Transition((Status.ACTIVE,), Status.GONE),
    Event.REVIVE: Transition((Status.GONE,), Status.ACTIVE),
    # Not a pending blog: a paused one is public.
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
    if event == Event.RESTORE:  # it also lifts what a rule has hidden
        return row.shown_state == State.HIDDEN
    return row.state in POST_TRANSITIONS[event].sources
