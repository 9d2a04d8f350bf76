"""The one package that opens outbound connections.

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
    return start(request).result()


def start(request: Request) -> Future[Response]:
    with _starting:
        loop, transfers = _client(os.getpid())
    return asyncio.run_coroutine_threadsafe(exchange.carry_out(transfers, request), loop)


@cache
def _client(pid: int) -> tuple[asyncio.AbstractEventLoop, pycurl.AsyncCurlMulti]:
    """Keyed by process, because a fork does not inherit the loop's thread."""
    loop, transfers = uvloop.new_event_loop(), pycurl.AsyncCurlMulti()
    threading.Thread(target=loop.run_forever, name="outbound", daemon=True).start()
    return loop, transfers
