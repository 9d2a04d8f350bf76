"""Refusing to start with a Redis or a bucket that turns us away.

One that does not answer is another matter. It may be back soon, and web serves without it.
"""

import ssl
from typing import Any

from django.conf import settings
from django.core.files.storage import storages
from django.core.management import CommandError
from django_redis import get_redis_connection

from aggregator.operations.startup import PreparedCommand


class ServiceCommand(PreparedCommand):
    """A command that runs until it is stopped, and so would go on failing with a wrong setting."""

    def execute(self, *args: Any, **options: Any) -> Any:
        if settings.REDIS_URL and (refusal := _redis_refusal()):
            raise CommandError(f"The Redis named by REDIS_URL cannot be used: {refusal}")
        if settings.STORAGE and (refusal := storages["default"].refusal()):  # type: ignore[attr-defined]
            raise CommandError(f"The bucket named by BLOGWIRE_STORAGE_URL cannot be used: {refusal}")
        return super().execute(*args, **options)


def _redis_refusal() -> str:
    """Says what is wrong with the password, the database's number or the certificate, if anything is."""
    import redis  # 7 MB, which a site with no Redis is spared

    try:
        get_redis_connection().exists("blogwire")
    except (redis.AuthenticationError, redis.ResponseError) as error:
        return str(error)
    except redis.RedisError as error:
        if isinstance(error.__context__, ssl.SSLCertVerificationError):
            return str(error)
    return ""
