"""Declares the codes by which an app tells an applicant, in their own language, what went wrong with their request.

A code that has been released is never renamed or given another meaning.
"""

from enum import StrEnum, auto


class FindingCode(StrEnum):
    # No whole answer came. A host that we may not reach has this code too, so that it looks like a missing one.
    UNREACHABLE = auto()
    # The server said 404 or 410.
    PAGE_NOT_FOUND = auto()
    # The server said 401, 403 or 429.
    ACCESS_DENIED = auto()
    # The server answered with any other error.
    BLOG_ERROR = auto()
    # The address gives a web page that leads to no working feed.
    NO_FEED = auto()
    # What came is not a feed, or is broken, cut off or too large.
    UNREADABLE_FEED = auto()
    # Nobody answered the request in time. Only a refusal has this code.
    UNANSWERED = auto()
    OTHER = auto()
