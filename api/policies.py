"""What a view tells the front about itself. The front knows no paths: it resolves each one, and asks its view."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import wraps
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponseBase

from aggregator.core.steps import Steps
from aggregator.queries.listings.filters import PostSort, SavableFilter

R = TypeVar("R", bound=HttpResponseBase)
ViewFunction = Callable[..., HttpResponseBase]
# Given a read's query string, and its body if it is a POST, gives the one spelling of both under which its response is
# cached. It raises Refusal for what the view would refuse.
Canonical = Callable[[str, bytes | None], tuple[str, bytes]]
# Given a way to read a request's headers, gives the media type that it wants, or "" for the view's usual one.
Negotiation = Callable[[Callable[[str], str]], str]

BRIEF_SECONDS, LONG_SECONDS = 1, 55


class Lifetime(IntEnum):
    """How long a response may be served from the cache, from shortest to longest. A removal ends them all."""

    NEVER = 0
    BRIEFLY = 1
    UNTIL_A_CHANGE = 2  # but briefly at least, and long at most
    LONG = 3


class Work(Enum):
    READ = auto()  # it is stopped at the deadline, or when its client hangs up
    FILE = auto()  # a read that may wait on the storage
    WRITE = auto()  # it goes on after a hang-up, since a beacon does not wait for its response
    SLOW = auto()  # it has no deadline: it may wait on a blog's server, or on a bulk action


class Rate(Enum):
    USUAL = auto()
    TENFOLD = auto()
    UNLIMITED = auto()
    LOGIN = auto()  # a POST counts as an attempt to log in


def work_by_method(method: str, body: bytes) -> Work:
    return Work.READ if method in ("GET", "HEAD") else Work.WRITE


def always_slow(method: str, body: bytes) -> Work:
    return Work.SLOW


def always_a_file(method: str, body: bytes) -> Work:
    return Work.FILE


@dataclass(frozen=True)
class Policy:
    canonical: Canonical | None = None  # with None, nothing is cached
    cors: bool = False  # open to every origin, which is safe only for a view that takes no cookie
    work: Callable[[str, bytes], Work] = work_by_method
    rate: Rate = Rate.USUAL
    largest_body: int = 64 * 1024
    is_page: bool = False  # so a refusal is a page too
    media_type: Negotiation | None = None  # each is cached apart


def served_with(policy: Policy) -> Callable[[ViewFunction], ViewFunction]:
    def decorate(view: ViewFunction) -> ViewFunction:
        @wraps(view)
        def with_policy(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            return view(request, *args, **kwargs)

        with_policy.policy = policy  # type: ignore[attr-defined]
        return with_policy

    return decorate


def with_lifetime(response: R, lifetime: Lifetime) -> R:
    response.lifetime = lifetime  # type: ignore[attr-defined]
    return response


def after_waiting(response: R, steps: Steps[None]) -> R:
    """The front takes these steps and asks the view once more. Only a second such response reaches the client."""
    response.waits_for = steps  # type: ignore[attr-defined]
    return response


def lifetime_of_posts(asked: SavableFilter) -> Lifetime:
    """Ranks move with every click, and a new post seldom moves them. Links are kept just after a change."""
    if asked.mentioning is not None:
        return Lifetime.BRIEFLY
    return (
        Lifetime.LONG
        if asked.sort in (PostSort.POPULAR, PostSort.TRENDING, PostSort.DISCUSSED)
        else Lifetime.UNTIL_A_CHANGE
    )
