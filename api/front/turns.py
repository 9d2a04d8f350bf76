"""Sharing a few places between clients, so that a client's own requests are all that it can crowd out."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field

from cachetools import LRUCache

from aggregator.errors import TooSoon

MOST_WAITING = 250  # for each client
HALF_LIFE = 10  # seconds, of the memory of what a client has used
LONG = 0.25  # seconds for one turn
HEAVY = 1  # seconds of long turns lately, where those are most of what it has used


@dataclass(eq=False)
class Client:
    waiting: deque[asyncio.Future["Turn"]] = field(default_factory=deque)
    running: int = 0
    used: float = 0
    used_long: float = 0
    as_of: float = 0

    def fade(self) -> "Client":
        now = time.monotonic()
        left = 0.5 ** ((now - self.as_of) / HALF_LIFE)
        self.used, self.used_long, self.as_of = self.used * left, self.used_long * left, now
        return self


@dataclass(eq=False)
class Turn:
    client: Client
    is_heavy: bool
    started: float = field(default_factory=time.monotonic)


class Turns:
    """A free place goes to the waiting client that has used least of late.

    A client has at most `each` places. Heavy clients have one each, and `for_heavy` between them.
    """

    def __init__(self, places: int, each: int, for_heavy: int | None = None) -> None:
        self._places, self._each, self._for_heavy = places, each, for_heavy
        self._clients: LRUCache[str, Client] = LRUCache(20_000)
        self._queued: dict[Client, None] = {}
        self._taken: set[Turn] = set()

    async def take(self, name: str) -> Turn:
        client = self._clients.get(name) or self._clients.setdefault(name, Client())
        if len(client.waiting) >= MOST_WAITING:
            raise TooSoon(f"A client may have {MOST_WAITING} requests waiting.", 1)
        granted: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()
        client.waiting.append(granted)
        self._queued[client] = None
        self._hand_out()
        try:
            return await asyncio.shield(granted)
        except asyncio.CancelledError:
            if granted.done():
                self.end(granted.result())
            else:
                self._dequeue(client, granted)
            raise

    def end(self, turn: Turn) -> None:
        client, seconds = turn.client.fade(), time.monotonic() - turn.started
        client.running -= 1
        client.used += seconds
        client.used_long += seconds if seconds > LONG else 0
        self._taken.remove(turn)
        self._hand_out()

    def _hand_out(self) -> None:
        while len(self._taken) < self._places and (able := [it for it in self._queued if self._may_run(it.fade())]):
            client = min(able, key=lambda it: (it.running, it.used))
            self._dequeue(client, granted := client.waiting[0])
            client.running += 1
            self._taken.add(turn := Turn(client, self._is_heavy(client)))
            granted.set_result(turn)

    def _dequeue(self, client: Client, granted: asyncio.Future[Turn]) -> None:
        client.waiting.remove(granted)
        if not client.waiting:
            del self._queued[client]

    def _is_heavy(self, client: Client) -> bool:
        return self._for_heavy is not None and client.used_long > max(HEAVY, client.used / 2)

    def _may_run(self, client: Client) -> bool:
        if self._is_heavy(client):
            return not client.running and sum(turn.is_heavy for turn in self._taken) < (self._for_heavy or 0)
        return client.running < self._each
