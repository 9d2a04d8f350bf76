"""Sorts what went wrong in a poll into a few kinds, so that an app or an email can say it in any language.

A poll's problem is stored as an English sentence. The kind is read from that, so polls of every version have one.
"""

import re
from enum import StrEnum


class PollProblem(StrEnum):
    NEEDS_ADMIN = "needs_admin"
    OUR_FAULT = "our_fault"
    INCOMPLETE = "incomplete"
    GONE = "gone"
    MISSING = "missing"
    REFUSED = "refused"
    SERVER_ERROR = "server_error"
    INSECURE = "insecure"
    UNREACHABLE = "unreachable"
    NOT_A_FEED = "not_a_feed"
    OTHER = "other"


# The first that matches counts. Each holds to an end of the text, because the middle may quote the server.
PATTERNS = {
    PollProblem.NEEDS_ADMIN: r".*(An admin has to decide|waits for an admin's decision)\.$",
    PollProblem.OUR_FAULT: r"Blogwire|.*the fault is probably Blogwire's\.$",
    PollProblem.INCOMPLETE: r"The feed ends in the middle|Posts may have been missed|The blog has brought its",
    PollProblem.GONE: r"The server answered 410",
    PollProblem.MISSING: r"The server answered 404",
    PollProblem.REFUSED: r"The server answered (401|403|406|429|451)",
    PollProblem.SERVER_ERROR: r"The server answered|The server's answer was broken",
    PollProblem.INSECURE: r"The server's TLS|A secure connection",
    PollProblem.UNREACHABLE: r"The server (could|did) not|The host name|The address is not on",
    PollProblem.NOT_A_FEED: r"This (address gives|is|page is) |No feed was|The feed is empty|The (feed|page)'s ",
}


def problem_in(detail: str) -> PollProblem | None:
    """Returns the kind of problem that a poll's `detail` or a blog's `last_error` tells of, or None if it is empty."""
    if not detail:
        return None
    return next((problem for problem, pattern in PATTERNS.items() if re.match(pattern, detail)), PollProblem.OTHER)
