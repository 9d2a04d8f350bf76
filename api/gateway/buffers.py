"""Bounds the bytes that a process holds for clients: bodies that are arriving, or waiting to be run or sent."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sized
from contextlib import asynccontextmanager
from dataclasses import dataclass

MAX_BUFFERED_BYTES = 48_000_000


@dataclass(eq=False)
class BufferUse:
    """Records that one request is keeping a buffer in memory. Expiring its timeout cuts that request off."""

    client: str
    buffer: Sized
    timeout: asyncio.Timeout
    since: float


class BufferBudget:
    def __init__(self, max_bytes: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._max_bytes = max_bytes
        self._clock = clock
        # The key is the buffer's id(), because many requests may share one buffer, which must count once.
        self._uses_by_buffer: dict[int, set[BufferUse]] = {}

    @asynccontextmanager
    async def holding(self, client: str, buffer: Sized) -> AsyncIterator[None]:
        """Counts the buffer while the block runs. The block gets a TimeoutError if others need the room."""
        async with asyncio.timeout(None) as timeout:
            use = BufferUse(client, buffer, timeout, self._clock())
            self._uses_by_buffer.setdefault(id(buffer), set()).add(use)
            try:
                self.make_room()
                yield
            finally:
                self._forget(use)

    def make_room(self) -> None:
        """Cuts off requests until the buffers fit the budget. Call it after a counted buffer has grown."""
        while self._total_bytes() > self._max_bytes:
            use = self._costliest_use()
            use.timeout.reschedule(0)
            self._forget(use)

    def _total_bytes(self) -> int:
        total = 0
        for uses in self._uses_by_buffer.values():
            any_use = next(iter(uses))
            total += len(any_use.buffer)
        return total

    def _costliest_use(self) -> BufferUse:
        """Returns the costliest use by the client that has held the most bytes for the longest."""
        now = self._clock()
        byte_seconds: dict[BufferUse, float] = {}
        byte_seconds_by_client: Counter[str] = Counter()
        for uses in self._uses_by_buffer.values():
            for use in uses:
                share_in_bytes = len(use.buffer) / len(uses)
                byte_seconds[use] = share_in_bytes * (now - use.since)
                byte_seconds_by_client[use.client] += round(byte_seconds[use])
        return max(byte_seconds, key=lambda use: (byte_seconds_by_client[use.client], byte_seconds[use]))

    def _forget(self, use: BufferUse) -> None:
        uses = self._uses_by_buffer.get(id(use.buffer), set())
        uses.discard(use)
        if not uses:
            self._uses_by_buffer.pop(id(use.buffer), None)


BUFFER_BUDGET = BufferBudget(MAX_BUFFERED_BYTES)
