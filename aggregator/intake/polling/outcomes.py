"""Describes how a poll went, for `ending.py` to record."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from aggregator.core.problem_codes import ProblemCode
from aggregator.intake.ingest.poll_log import Note
from aggregator.models import Poll


class Cause(Enum):
    """What a poll's result came from."""

    FEED = auto()  # what the server sent, whether a feed or an error
    NOT_MODIFIED = auto()  # the server said 304
    MISSING = auto()  # the server said 404, or sent a web page
    GONE = auto()  # the server said 410
    NO_ANSWER = auto()  # no server said anything, which may be the blog's fault or our network's
    OUR_OUTAGE = auto()  # no server said anything, and nor did those of most other blogs
    OUR_FAULT = auto()  # Blogwire ran out of something, or has a bug
    KILLS_WORKERS = auto()  # workers died each time that they polled this feed


@dataclass(frozen=True)
class Outcome:
    result: Poll.Result
    problem: str = ""  # becomes the blog's `last_error`
    cause: Cause = Cause.FEED
    code: ProblemCode = ProblemCode.OTHER  # the kind of the problem, which means nothing if there is none
    notes: list[Note] = field(default_factory=list)  # for the poll log
    remember: Mapping[str, Any] = field(default_factory=dict)  # new values for fields of `FeedMemory`
    doubtful_move: str = ""  # a redirect's target, or a feed that the blog's site names, for an admin to judge
    fresh_for: int = 0  # seconds for which the server says that the feed will not change
    retry_after: int = 0  # seconds for which the server asks to be left alone
    poll_again: bool = False  # the blog is to be polled once more, at once

    @property
    def has_failed(self) -> bool:
        return self.result == Poll.Result.FAILED

    @property
    def has_missed_feed(self) -> bool:
        """The server answered, and there is no feed at the address."""
        return self.cause in (Cause.MISSING, Cause.GONE)

    @property
    def is_our_fault(self) -> bool:
        """A failure of ours is not held against the blog."""
        return self.cause in (Cause.OUR_OUTAGE, Cause.OUR_FAULT)
