"""Small facts from the database that every request needs, read a few times a second for the whole process."""

import asyncio
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from api.gateway.pools import CHORES, in_thread

T = TypeVar("T")


class Watched(Generic[T]):
    """Never older than twice `seconds`. Under steady traffic it is read ahead, and no request waits for it."""

    def __init__(self, read: Callable[[], T], seconds: float) -> None:
        self._read, self._seconds = read, seconds
        self._read_at = -float("inf")
        self._reading: asyncio.Future[T] | None = None
        self._value: T

    async def get(self) -> T:
        age = time.monotonic() - self._read_at
        if age > self._seconds:
            if not self._reading or self._reading.done():
                self._reading = in_thread(CHORES, self._refresh)
                # Whoever waits is told of a failure, and no one else cares.
                self._reading.add_done_callback(lambda done: done.exception())
            if age > 2 * self._seconds:
                return await asyncio.shield(self._reading)
        return self._value

    def _refresh(self) -> T:
        started = time.monotonic()
        self._value = self._read()
        self._read_at = started
        return self._value
