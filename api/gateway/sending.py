"""Sending responses to clients that may be slow to take them."""

import asyncio
import os
import socket
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache

from django.conf import settings

from aggregator.core.errors import TooSoon
from api.gateway import buffers
from api.gateway.hang_ups import HangUpWatch, HungUp
from api.gateway.messages import Headers, Request, Response, Send

SLICE = 64 * 1024
PATIENCE = 10  # seconds for which a client may leave a slice untaken
STALLED = 30  # seconds after which its connection is dropped


STREAMS_PER_CLIENT, STREAMS_PER_CLIENT_KEY, STREAMS_PER_PROCESS = 20, 2000, 10_000

_open_streams = Counter[str]()


def refuse_one_stream_too_many(request: Request) -> None:
    most = STREAMS_PER_CLIENT if settings.RATE_LIMIT else STREAMS_PER_PROCESS
    if request.client_key:
        most = STREAMS_PER_CLIENT_KEY
    if _open_streams[request.owner.name] >= most or _open_streams.total() >= STREAMS_PER_PROCESS:
        raise TooSoon(f"A client may hold {most} streams, and a web process {STREAMS_PER_PROCESS}.", 30)


async def send_response(response: Response, headers: Headers, request: Request, watch: HangUpWatch, send: Send) -> None:
    has_body = request.method != "HEAD"
    is_large = has_body and len(response.body) > SLICE
    if is_large:  # with its length, so that a client can tell if it is cut off
        headers = [line for line in headers if line[0] != b"content-length"]
        headers.append((b"content-length", b"%d" % len(response.body)))
    try:
        with _counted_as_open(request) if response.stream else nullcontext():
            await send({"type": "http.response.start", "status": response.status, "headers": headers})
            if is_large:
                await stream_out(request, send, response.body)
            elif has_body and response.file:
                while chunk := await asyncio.to_thread(response.file.read, SLICE):
                    await stream_out(request, send, chunk)
            elif has_body and response.stream:
                await watch.during(_relay(response.stream, request, send))
            await send({"type": "http.response.body", "body": b"" if is_large else response.body})
    except (OSError, HungUp):  # a timeout, or the storage failed; the client can tell by the length
        pass
    finally:
        if response.file:
            response.file.close()


@contextmanager
def _counted_as_open(request: Request) -> Iterator[None]:
    client = request.owner.name
    _open_streams[client] += 1
    try:
        yield
    finally:
        _open_streams[client] -= 1
        if not _open_streams[client]:
            del _open_streams[client]


async def _relay(stream: AsyncIterator[bytes], request: Request, send: Send) -> None:
    async for chunk in stream:
        await stream_out(request, send, chunk)


async def stream_out(request: Request, send: Send, data: bytes) -> None:
    """Raises TimeoutError for a client that does not keep up. The server buffers a few slices, whatever their size."""
    if len(data) <= SLICE:
        async with asyncio.timeout(PATIENCE):
            return await send({"type": "http.response.body", "body": data, "more_body": True})
    async with buffers.holding(request.owner.name, data):
        for start in range(0, len(data), SLICE):
            await stream_out(request, send, data[start : start + SLICE])
    return None


@cache
def drop_stalled_connections() -> None:
    """granian would keep for ever a connection whose client takes nothing, and has no option for its listener.

    Linux passes this one on from the listening socket to each connection.
    """
    for descriptor in os.listdir("/proc/self/fd") if hasattr(socket, "TCP_USER_TIMEOUT") else ():  # noqa: PTH208
        with suppress(OSError), socket.fromfd(int(descriptor), socket.AF_INET, socket.SOCK_STREAM) as each:
            if each.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED * 1000)
