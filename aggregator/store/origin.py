"""Where this site can be reached."""

from contextlib import suppress

from django.conf import settings
from django.db import OperationalError

from aggregator.store import job_state


def site_origin() -> str:
    """The start of links that are written with no request at hand."""
    return settings.PUBLIC_URL or job_state.state_of("web").get("origin", "http://127.0.0.1:8000")


def note_origin(address: str) -> None:
    """Web must start on a full disk too."""
    if job_state.state_of("web").get("origin") != address:
        with suppress(OperationalError):
            job_state.remember("web", origin=address)
