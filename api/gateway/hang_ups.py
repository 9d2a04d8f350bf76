"""Noticing that a client has gone."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from api.gateway.messages import Receive

T = TypeVar("T")


class HungUp(Exception):
    pass


class HangUpWatch:
    """One for each request. Were a `receive` cancelled and begun again, granian could report a hang-up falsely."""

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._listening: asyncio.Task[None] | None = None

    async def during(self, work: Coroutine[Any, Any, T]) -> T:
        """Cancels the work, and raises HungUp, if the client goes."""
        self._listening = self._listening or asyncio.create_task(self._listen())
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
        while (await self._receive())["type"] != "http.disconnect":
            pass
