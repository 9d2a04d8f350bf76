"""Sends responses, to clients that may be slow to read them."""

import asyncio
import socket
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path

from django.conf import settings

from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon
from api.gateway.buffers import BUFFER_BUDGET
from api.gateway.hang_ups import HangUpWatch, HungUp
from api.gateway.messages import GatewayRequest, GatewayResponse, Headers, Send, without_headers

CHUNK_BYTES = 64 * 1024
SEND_TIMEOUT_SECONDS = 10  # A response is given up once its client has left a chunk unread for this many seconds.
DROP_STALLED_AFTER_SECONDS = 30  # The connection itself is dropped after this many seconds.

MAX_STREAMS_PER_CLIENT = 20
MAX_STREAMS_PER_CLIENT_KEY = 2000
MAX_STREAMS_PER_PROCESS = 10_000
RETRY_STREAM_SECONDS = 30

_open_streams: Counter[str] = Counter()


def check_stream_limits(request: GatewayRequest) -> None:
    """Raises TooSoon if the client, or this process, already has as many open streams as it may."""
    if request.client_key:
        allowed = MAX_STREAMS_PER_CLIENT_KEY
    elif settings.RATE_LIMIT:
        allowed = MAX_STREAMS_PER_CLIENT
    else:
        allowed = MAX_STREAMS_PER_PROCESS
    if _open_streams[request.requester.name] >= allowed or _open_streams.total() >= MAX_STREAMS_PER_PROCESS:
        message = f"A client may hold {allowed} streams, and a web process {MAX_STREAMS_PER_PROCESS}."
        raise TooSoon(message, RETRY_STREAM_SECONDS, Code.TOO_MANY_STREAMS)


async def send_response(
    response: GatewayResponse, headers: Headers, request: GatewayRequest, watch: HangUpWatch, send: Send
) -> None:
    has_body = request.method != "HEAD"
    is_large = has_body and len(response.body) > CHUNK_BYTES
    if is_large:  # A body that is sent in chunks states its length, so that the client can tell if it is cut off.
        headers = without_headers(headers, b"content-length")
        headers.append((b"content-length", b"%d" % len(response.body)))
    try:
        with _counted_as_open_stream(request) if response.stream else nullcontext():
            await send({"type": "http.response.start", "status": response.status, "headers": headers})
            if is_large:
                await _send_in_chunks(response.body, request, send)
            elif has_body and response.file:
                while chunk := await asyncio.to_thread(response.file.read, CHUNK_BYTES):
                    await _send_chunk(chunk, send)
            elif has_body and response.stream:
                await watch.during(_send_stream(response.stream, request, send))
            await send({"type": "http.response.body", "body": b"" if is_large else response.body})
    except (OSError, HungUp):  # The client timed out or left, or the storage failed. The length shows the cut.
        pass
    finally:
        if response.file:
            response.file.close()


@contextmanager
def _counted_as_open_stream(request: GatewayRequest) -> Iterator[None]:
    client = request.requester.name
    _open_streams[client] += 1
    try:
        yield
    finally:
        _open_streams[client] -= 1
        if not _open_streams[client]:
            del _open_streams[client]


async def _send_stream(stream: AsyncIterator[bytes], request: GatewayRequest, send: Send) -> None:
    async for data in stream:
        if len(data) > CHUNK_BYTES:
            await _send_in_chunks(data, request, send)
        else:
            await _send_chunk(data, send)


async def _send_in_chunks(data: bytes, request: GatewayRequest, send: Send) -> None:
    """Sends large data a chunk at a time, because granian buffers a few messages whatever their size."""
    async with BUFFER_BUDGET.holding(request.requester.name, data):
        for start in range(0, len(data), CHUNK_BYTES):
            await _send_chunk(data[start : start + CHUNK_BYTES], send)


async def _send_chunk(chunk: bytes, send: Send) -> None:
    """Sends part of a body, and raises TimeoutError if the client does not keep up."""
    async with asyncio.timeout(SEND_TIMEOUT_SECONDS):
        await send({"type": "http.response.body", "body": chunk, "more_body": True})


@cache
def drop_stalled_connections() -> None:
    """Has Linux close any connection whose client has stopped reading. Only the first call does anything.

    granian would keep such a connection for ever, and offers no way to set an option on its listening socket. So the
    socket is found among the process's open files. Each connection inherits the option from it.
    """
    if not hasattr(socket, "TCP_USER_TIMEOUT"):
        return
    for descriptor in Path("/proc/self/fd").iterdir():
        if not descriptor.is_socket():  # `fromfd` would duplicate it, fail, and leave the duplicate open
            continue
        with suppress(OSError), socket.fromfd(int(descriptor.name), socket.AF_INET, socket.SOCK_STREAM) as candidate:
            is_listening = candidate.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
            if is_listening:
                candidate.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DROP_STALLED_AFTER_SECONDS * 1000)
