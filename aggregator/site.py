"""What this instance is: where it can be reached, and whether it has blogs of its own."""

from contextlib import suppress

from django.conf import settings
from django.db import OperationalError

from aggregator import jobs
from aggregator.errors import Forbidden


def origin() -> str:
    """The start of links that are written with no request at hand."""
    return settings.PUBLIC_URL or jobs.state_of("web").get("origin", "http://127.0.0.1:8000")


def note_origin(address: str) -> None:
    """Web must start on a full disk too."""
    if jobs.state_of("web").get("origin") != address:
        with suppress(OperationalError):
            jobs.remember("web", origin=address)


def refuse_if_mirror() -> None:
    if settings.UPSTREAM:
        raise Forbidden(f"This is a mirror. Blogs and posts are managed at {settings.UPSTREAM}.")
