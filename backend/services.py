"""Gets a site ready for a process that runs until it is stopped, and would go on failing with a wrong setting.

A Redis or a bucket that refuses us stops the start. One that does not answer is another matter: it may be back soon,
and web serves without it.
"""

import ssl
from functools import cache

from django.conf import settings
from django.core.files.storage import storages
from django.core.management import CommandError
from django_redis import get_redis_connection

from aggregator.operations import startup


class ServiceCommand(startup.PreparedCommand):
    """A command that runs until it is stopped."""

    def prepare(self) -> None:
        prepare_once()


@cache
def prepare_once() -> None:
    """Checks the catalogues, Redis and the bucket, then migrates the database. Raises CommandError if one is unusable.

    `blogwire worker` and Celery's start-up signals both call this, and only the first call does the work.
    """
    startup.check_catalogues()
    if settings.REDIS_URL:
        refusal = _redis_refusal()
        if refusal:
            raise CommandError(f"The Redis named by REDIS_URL cannot be used: {refusal}")
    if settings.STORAGE:
        refusal = storages["default"].refusal()  # type: ignore[attr-defined]
        if refusal:
            raise CommandError(f"The bucket named by BLOGWIRE_STORAGE_URL cannot be used: {refusal}")
    startup.prepare()


def _redis_refusal() -> str:
    """Returns what is wrong with the password, the database's number or the certificate, or "" if nothing is."""
    import redis  # The import costs 7 MB, which a site with no Redis is spared.

    try:
        get_redis_connection().exists("blogwire")
    except (redis.AuthenticationError, redis.ResponseError) as error:
        return str(error)
    except redis.RedisError as error:
        if isinstance(error.__context__, ssl.SSLCertVerificationError):
            return str(error)
    return ""
