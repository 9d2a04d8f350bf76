"""Whether this site is a mirror."""

from django.conf import settings

from aggregator.core.errors import Forbidden


def refuse() -> None:
    if settings.UPSTREAM:
        raise Forbidden(f"This is a mirror. Blogs and posts are managed at {settings.UPSTREAM}.")
