"""Declares the kinds of thing that go wrong with a feed, so that an app or an email can say them in any language.

A code that has been released is never renamed or given another meaning. docs/reference/posts.md explains each.
"""

from enum import StrEnum, auto


class ProblemCode(StrEnum):
    UNREACHABLE = auto()  # A host that we may not reach has this code too, so that it looks like a missing one.
    INSECURE = auto()
    NOT_FOUND = auto()
    GONE = auto()
    ACCESS_DENIED = auto()
    SERVER_ERROR = auto()
    NO_FEED = auto()
    UNREADABLE_FEED = auto()
    INCOMPLETE = auto()
    NEEDS_ADMIN = auto()
    OUR_FAULT = auto()
    UNANSWERED = auto()  # Only the refusal of a request to join has this code.
    OTHER = auto()
