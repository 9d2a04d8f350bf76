"""Notices when a client hangs up, and cancels the work that was being done for it."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from api.gateway.messages import Receive

T = TypeVar("T")


class HungUp(Exception):
    """The client closed its connection before it had its response."""


class HangUpWatch:
    """Listens for one request's hang-up.

    A single listener lasts for the whole request, because granian can falsely report a hang-up if a `receive` is
    cancelled and begun again.
    """

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._listening: asyncio.Task[None] | None = None

    async def during(self, work: Coroutine[Any, Any, T]) -> T:
        """Returns the work's result. If the client hangs up first, the work is cancelled and HungUp is raised."""
        if self._listening is None:
            self._listening = asyncio.create_task(self._listen())
        working = asyncio.create_task(work)
        try:
            await asyncio.wait([working, self._listening], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            raise HungUp
        finally:
            working.cancel()

    def close(self) -> None:
        if self._listening:
            self._listening.cancel()

    async def _listen(self) -> None:
        while True:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                return
