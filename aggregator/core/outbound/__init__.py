"""Makes outbound HTTP requests.

libcurl runs the requests, on an event loop in a thread of its own, so callers stay synchronous and may still have
hundreds in flight.
"""

import asyncio
import os
import threading
from concurrent.futures import Future
from functools import cache

import pycurl
import uvloop

from aggregator.core.outbound import exchange
from aggregator.core.outbound.messages import MAX_SECONDS, FetchError, NoAnswer, OurFault, OverLimit, Request, Response

__all__ = ["MAX_SECONDS", "FetchError", "NoAnswer", "OurFault", "OverLimit", "Request", "Response", "fetch", "start"]

_starting = threading.Lock()


def fetch(request: Request) -> Response:
    """Makes the request and waits for its response. Raises FetchError if no whole response comes."""
    return start(request).result()


def start(request: Request) -> Future[Response]:
    """Begins the request, and returns at once."""
    with _starting:
        loop, transfers = _client(os.getpid())
    return asyncio.run_coroutine_threadsafe(exchange.perform(transfers, request), loop)


@cache
def _client(pid: int) -> tuple[asyncio.AbstractEventLoop, pycurl.AsyncCurlMulti]:
    """Returns this process's event loop and libcurl handle. A fork inherits no thread, so it needs its own."""
    loop = uvloop.new_event_loop()
    transfers = pycurl.AsyncCurlMulti()
    threading.Thread(target=loop.run_forever, name="outbound", daemon=True).start()
    return loop, transfers
