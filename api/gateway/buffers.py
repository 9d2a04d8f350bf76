"""One bound on the bytes that a process holds for clients: bodies that have yet to arrive, or to be taken."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Sized
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

MOST_BYTES = 48_000_000


@dataclass(eq=False)
class Hold:
    client: str
    data: Sized
    timeout: asyncio.Timeout
    since: float = field(default_factory=time.monotonic)


_holds: dict[int, set[Hold]] = {}  # by the identity of their data, which many may share


@asynccontextmanager
async def holding(client: str, data: Sized) -> AsyncIterator[None]:
    """Raises TimeoutError where the room is needed by others."""
    async with asyncio.timeout(None) as timeout:
        hold = Hold(client, data, timeout)
        _holds.setdefault(id(data), set()).add(hold)
        try:
            make_room()
            yield
        finally:
            _drop(hold)


def make_room() -> None:
    """At the cost of the client that has held the most for the longest."""
    while sum(len(next(iter(sharing)).data) for sharing in _holds.values()) > MOST_BYTES:
        now, costs = time.monotonic(), dict[Hold, float]()
        for sharing in _holds.values():
            costs |= {hold: len(hold.data) * (now - hold.since) / len(sharing) for hold in sharing}
        by_client = Counter[str]()
        for hold, cost in costs.items():
            by_client[hold.client] += round(cost)
        worst = max(costs, key=lambda hold: (by_client[hold.client], costs[hold]))
        worst.timeout.reschedule(0)
        _drop(worst)


def _drop(hold: Hold) -> None:
    sharing = _holds.get(id(hold.data), set())
    sharing.discard(hold)
    if not sharing:
        _holds.pop(id(hold.data), None)
