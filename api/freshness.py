"""How long a finished page may be served. A view opts in to the cache by naming one of these."""

from enum import IntEnum
from typing import TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from aggregator.listings.filters import PostFilter

R = TypeVar("R", bound=HttpResponseBase)

HEADER = "Blogwire-Keep"
BRIEF_SECONDS, LONG_SECONDS = 1, 55


class Lifetime(IntEnum):
    """From shortest to longest. A removal ends them all."""

    NEVER = 0
    BRIEFLY = 1
    UNTIL_A_CHANGE = 2  # but briefly at least, and long at most
    LONG = 3


def for_posts(asked: PostFilter) -> Lifetime:
    return Lifetime.LONG if asked.sort else Lifetime.UNTIL_A_CHANGE


def kept(response: R, keep: Lifetime) -> R:
    response[HEADER] = keep.value
    return response


def origin_of(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
