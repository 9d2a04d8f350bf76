"""Keeps small facts from the database that every request needs, reading each a few times a second for all of them."""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from api.gateway.pools import in_background, silence_unawaited_error

T = TypeVar("T")

REFRESH_AFTER_SECONDS = 0.25
MAX_AGE_SECONDS = 2 * REFRESH_AFTER_SECONDS


class Watched(Generic[T]):
    """Caches a function's result, and never returns one that is older than MAX_AGE_SECONDS.

    Under steady traffic the value is refreshed in the background before it is too old, so no request waits for it.
    """

    def __init__(self, read: Callable[[], T], clock: Callable[[], float] = time.monotonic) -> None:
        self._read = read
        self._clock = clock
        self._read_at = -math.inf
        self._reading: asyncio.Future[T] | None = None
        self._value: T

    async def get(self) -> T:
        age = self._clock() - self._read_at
        if age > REFRESH_AFTER_SECONDS:
            if not self._reading or self._reading.done():
                self._reading = in_background(self._refresh)
                self._reading.add_done_callback(silence_unawaited_error)
            if age > MAX_AGE_SECONDS:
                return await asyncio.shield(self._reading)
        return self._value

    def _refresh(self) -> T:
        started_at = self._clock()
        self._value = self._read()
        self._read_at = started_at
        return self._value
