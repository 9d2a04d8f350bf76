"""Knows the address at which this site can be reached."""

from contextlib import suppress

from django.conf import settings
from django.db import OperationalError

from aggregator.store import job_state

# The web process keeps the address on which it listens in this job's state, under `origin`.
JOB = "web"
DEFAULT_ORIGIN = "http://127.0.0.1:8000"
SITE_PATH = "/site/"


def site_origin() -> str:
    """Returns the start of links that are written with no request at hand."""
    return settings.PUBLIC_URL or job_state.state_of(JOB).get("origin", DEFAULT_ORIGIN)


def site_address(origin: str = "") -> str:
    """Returns the public address of the community's site, which ends in a slash. A request gives its own `origin`."""
    return settings.SITE_URL or (origin or site_origin()) + SITE_PATH


def serves_site(origin: str) -> bool:
    """Returns whether the site is the one that this Blogwire serves, at its own path or by a proxy at the root."""
    return site_address(origin).lower() in (f"{origin.lower()}{SITE_PATH}", f"{origin.lower()}/")


def note_origin(address: str) -> None:
    """Records the web process's address. A failure to write is ignored, since it must start on a full disk too."""
    if job_state.state_of(JOB).get("origin") != address:
        with suppress(OperationalError):
            job_state.save_state(JOB, origin=address)
