"""Sending answers to clients that may be slow to take them, or may have gone."""

import asyncio
import os
import socket
from collections.abc import Coroutine
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from api.front import buffers
from api.front.messages import Headers, Receive, Request, Response, Send

T = TypeVar("T")

SLICE = 64 * 1024
PATIENCE = 10  # seconds for which a client may leave a slice untaken
STALLED = 30  # seconds after which its connection is dropped


class HungUp(Exception):
    pass


async def send_answer(answer: Response, headers: Headers, ask: Request, send: Send) -> None:
    is_large = len(answer.body) > SLICE and ask.method != "HEAD"
    if is_large:  # with its length, so that a client can tell if it is cut off
        headers = [line for line in headers if line[0] != b"content-length"]
        headers.append((b"content-length", b"%d" % len(answer.body)))
    try:
        await send({"type": "http.response.start", "status": answer.status, "headers": headers})
        if is_large:
            await stream_out(ask, send, answer.body)
        while answer.file and ask.method != "HEAD" and (chunk := await asyncio.to_thread(answer.file.read, SLICE)):
            await stream_out(ask, send, chunk)
        await send({"type": "http.response.body", "body": b"" if is_large else answer.body})
    except TimeoutError:
        pass
    finally:
        if answer.file:
            answer.file.close()


async def stream_out(ask: Request, send: Send, data: bytes) -> None:
    """Raises TimeoutError for a client that does not keep up. The server buffers a few slices, whatever their size."""
    if len(data) <= SLICE:
        async with asyncio.timeout(PATIENCE):
            return await send({"type": "http.response.body", "body": data, "more_body": True})
    async with buffers.holding(ask.owner.name, data):
        for start in range(0, len(data), SLICE):
            await stream_out(ask, send, data[start : start + SLICE])
    return None


async def while_connected(work: Coroutine[Any, Any, T], receive: Receive) -> T:
    """Cancels the work, and raises HungUp, if the client goes."""

    async def hang_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    working, listening = asyncio.create_task(work), asyncio.create_task(hang_up())
    try:
        await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        raise HungUp
    finally:
        working.cancel()
        listening.cancel()


@cache
def drop_stalled_connections() -> None:
    """granian would keep for ever a connection whose client takes nothing, and has no option for its listener.

    Linux passes this one on from the listening socket to each connection.
    """
    for descriptor in os.listdir("/proc/self/fd") if hasattr(socket, "TCP_USER_TIMEOUT") else ():  # noqa: PTH208
        with suppress(OSError), socket.fromfd(int(descriptor), socket.AF_INET, socket.SOCK_STREAM) as each:
            if each.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, STALLED * 1000)
