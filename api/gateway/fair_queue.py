"""Sharing a few places between clients, so that a client's own requests are all that it can crowd out."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from cachetools import LRUCache

from aggregator.core.errors import TooSoon

MOST_WAITING = 250  # for each client
HALF_LIFE = 10  # seconds, of the memory of what a client has used
ALLOWANCE = 3  # seconds used, as remembered: in the long run, a fifth of one place
REST, LONGEST_REST = 3, 2  # times the length of a turn, and seconds


class Owner(NamedTuple):
    """Who is charged for a request."""

    name: str
    is_rationed: bool = False


@dataclass(eq=False)
class Client:
    is_rationed: bool
    waiting: deque[asyncio.Future["Turn"]] = field(default_factory=deque)
    running: int = 0
    is_resting: bool = False
    _used: float = 0
    _as_of: float = 0

    @property
    def used(self) -> float:
        return self._used * 0.5 ** ((time.monotonic() - self._as_of) / HALF_LIFE)

    def charge(self, seconds: float) -> None:
        self._used, self._as_of = self.used + seconds, time.monotonic()


@dataclass(eq=False)
class Turn:
    client: Client
    is_greedy: bool
    started: float = field(default_factory=time.monotonic)


class Turns:
    """A free place goes to the waiting client that has used least of late, and a client has at most `each`.

    Given `for_greedy`, clients beyond their allowance have that many places between them, one each, and rest after
    every turn. That leaves the CPU to others, and to polling.
    """

    def __init__(self, places: int, each: int, for_greedy: int = 0) -> None:
        self._places, self._each, self._for_greedy = places, each, for_greedy
        self._clients: LRUCache[Owner, Client] = LRUCache(20_000)
        self._queued: dict[Client, None] = {}
        self._taken: set[Turn] = set()

    async def take(self, owner: Owner) -> Turn:
        client = self._clients.get(owner) or self._clients.setdefault(owner, Client(owner.is_rationed))
        if client.is_rationed and len(client.waiting) >= MOST_WAITING:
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
        client, seconds = turn.client, time.monotonic() - turn.started
        client.running -= 1
        client.charge(seconds)
        if self._is_greedy(client):
            client.is_resting = True
            asyncio.get_running_loop().call_later(min(REST * seconds, LONGEST_REST), self._wake, client)
        self._taken.remove(turn)
        self._hand_out()

    def _wake(self, client: Client) -> None:
        client.is_resting = False
        self._hand_out()

    def _hand_out(self) -> None:
        while len(self._taken) < self._places and (able := list(filter(self._may_run, self._queued))):
            client = min(able, key=lambda it: (it.running, it.used))
            self._dequeue(client, granted := client.waiting[0])
            client.running += 1
            self._taken.add(turn := Turn(client, self._is_greedy(client)))
            granted.set_result(turn)

    def _dequeue(self, client: Client, granted: asyncio.Future[Turn]) -> None:
        client.waiting.remove(granted)
        if not client.waiting:
            del self._queued[client]

    def _is_greedy(self, client: Client) -> bool:
        return bool(self._for_greedy) and client.is_rationed and client.used > ALLOWANCE

    def _may_run(self, client: Client) -> bool:
        if not self._is_greedy(client):
            return client.running < self._each
        has_room = sum(turn.is_greedy for turn in self._taken) < self._for_greedy
        return has_room and not client.running and not client.is_resting
