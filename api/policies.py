"""Defines what a view declares about itself to the gateway.

The gateway knows no paths. It resolves each one, and reads the `Policy` of the view that it finds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import wraps
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponseBase

from aggregator.core.steps import Steps
from aggregator.models import Post
from aggregator.queries.listings.about_a_page import finds_little
from aggregator.queries.listings.filters import PostSort, SavableFilter
from aggregator.queries.listings.paging import Page

R = TypeVar("R", bound=HttpResponseBase)
ViewFunction = Callable[..., HttpResponseBase]
# Takes a read's query string, and its body if it is a POST. Returns the one spelling of both under which the response
# is cached, or raises Refusal for what the view would refuse.
Canonicaliser = Callable[[str, bytes | None], tuple[str, bytes]]
# Takes a function that reads a request's headers. Returns the wanted media type, or "" for the view's usual one.
Negotiator = Callable[[Callable[[str], str]], str]
# Takes a problem document and a function that reads the request's headers. Returns a media type and a body.
ProblemWriter = Callable[[dict[str, Any], Callable[[str], str]], tuple[str, bytes]]

BRIEF_SECONDS = 1
LONG_SECONDS = 55
RANKED_SORTS = (PostSort.POPULAR, PostSort.TRENDING, PostSort.DISCUSSED)


class Lifetime(IntEnum):
    """Says how long a response may be served from the cache, shortest first. A removal ends every lifetime."""

    NEVER = 0
    BRIEFLY = 1
    UNTIL_A_CHANGE = 2  # This lasts at least BRIEF_SECONDS and at most LONG_SECONDS.
    LONG = 3


class Work(Enum):
    """Says what kind of work a request is, which decides the pool of threads that runs it."""

    READ = auto()  # A read is stopped at the deadline, or when its client hangs up.
    FILE = auto()  # This is a read that may wait on the file storage.
    WRITE = auto()  # A write goes on after a hang-up, since a beacon does not wait for its response.
    SLOW = auto()  # Slow work has no deadline, since it may wait on a blog's server or on a bulk action.
    SYNC = auto()  # An app that is refused in the middle of a sync shows a wrong state, so its requests only wait.


class Rate(Enum):
    """Says which rate limit applies to a view."""

    USUAL = auto()
    TENFOLD = auto()
    UNLIMITED = auto()
    LOGIN = auto()  # A POST counts as an attempt to log in.


def work_by_method(method: str, body: bytes) -> Work:
    return Work.READ if method in ("GET", "HEAD") else Work.WRITE


def always_slow(method: str, body: bytes) -> Work:
    return Work.SLOW


def always_a_file(method: str, body: bytes) -> Work:
    return Work.FILE


@dataclass(frozen=True)
class Policy:
    canonicalise: Canonicaliser | None = None  # Without one, nothing is cached.
    cors: bool = False  # This opens the view to every origin, which is safe only if it takes no cookie.
    work: Callable[[str, bytes], Work] = work_by_method
    rate: Rate = Rate.USUAL
    max_body_bytes: int = 64 * 1024
    negotiate: Negotiator | None = None  # Each media type is cached separately.
    write_problem: ProblemWriter | None = None  # This is for a view whose errors are not problem documents.


def served_with(policy: Policy) -> Callable[[ViewFunction], ViewFunction]:
    """Returns a decorator that attaches the policy to a view function."""

    def decorate(view: ViewFunction) -> ViewFunction:
        @wraps(view)
        def with_policy(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            return view(request, *args, **kwargs)

        with_policy.policy = policy  # type: ignore[attr-defined]
        return with_policy

    return decorate


def with_lifetime(response: R, lifetime: Lifetime) -> R:
    """Marks the response with how long the gateway may cache it."""
    response.lifetime = lifetime  # type: ignore[attr-defined]
    return response


def retry_after_steps(response: R, steps: Steps[None]) -> R:
    """Asks the gateway to run the steps and then call the view once more.

    The client sees the second call's response, whatever it is.
    """
    response.waits_for = steps  # type: ignore[attr-defined]
    return response


def lifetime_of_posts(post_filter: SavableFilter, page: Page[Post]) -> Lifetime:
    """Returns how long a listing of posts may be cached."""
    # A post's links are stored shortly after its change is logged.
    if post_filter.mentioning is not None or post_filter.mentioning_blog is not None:
        return Lifetime.BRIEFLY
    if finds_little(post_filter, page):  # So are its words, from which a suggestion is made.
        return Lifetime.BRIEFLY
    if post_filter.sort in RANKED_SORTS:  # Ranks move with every click, and a new post seldom moves them.
        return Lifetime.LONG
    return Lifetime.UNTIL_A_CHANGE
