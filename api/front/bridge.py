"""Calling Django from the event loop.

Django's own ASGI handler gives each request a new thread, and so a new database connection. A few lasting threads
keep theirs, bound the load on the database, and answer about twice as fast.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from io import BytesIO
from typing import Any, TypeVar

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import close_old_connections

from api.front.messages import Answer, Ask

T = TypeVar("T")

QUICK = ThreadPoolExecutor(4, "api")
SLOW = ThreadPoolExecutor(8, "slow")  # for what may wait on a blog's server, or on an admin's bulk action
PICTURES = ThreadPoolExecutor(6, "pictures")  # for thumbnails that have yet to be fetched
STREAMS = ThreadPoolExecutor(1, "streams")  # readers that catch up on a long backlog hold up nobody else
CHORES = ThreadPoolExecutor(2, "chores")  # so that a busy API delays no limit or removal


def in_thread(pool: ThreadPoolExecutor, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
    def with_sound_connection() -> T:
        close_old_connections()
        return work(*args)

    return asyncio.get_running_loop().run_in_executor(pool, with_sound_connection)


def render(ask: Ask, may_fetch: bool = False) -> Answer:
    environ = {
        # A name with an underscore could pass for the one with a hyphen, which a proxy would have vetted.
        f"HTTP_{name.decode('latin-1').upper().replace('-', '_')}": value.decode("latin-1")
        for name, value in ask.headers.items()
        if b"_" not in name
    }
    request = WSGIRequest(
        {
            **environ,
            "REQUEST_METHOD": ask.method,
            "PATH_INFO": ask.path.encode().decode("latin-1"),
            "QUERY_STRING": ask.query,
            "CONTENT_TYPE": ask.header(b"content-type"),
            "CONTENT_LENGTH": str(len(ask.body)),
            "HTTP_HOST": ask.host,
            "REMOTE_ADDR": ask.client,
            "SERVER_NAME": "localhost",
            "SERVER_PORT": "80",
            "wsgi.url_scheme": ask.scheme,
            "wsgi.input": BytesIO(ask.body),
            "blogwire.client_key": ask.client_key,
            "blogwire.may_fetch": may_fetch,
        }
    )
    try:
        return Answer.of(_handler().get_response(request))
    finally:
        request.close()


@cache
def _handler() -> WSGIHandler:
    return WSGIHandler()
