"""Shares a few slots between clients, so that a busy client can delay only its own requests."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from cachetools import LRUCache

from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon

MAX_WAITING_PER_CLIENT = 250
MAX_TRACKED_CLIENTS = 20_000
USAGE_HALF_LIFE_SECONDS = 10
GREEDY_ABOVE_SECONDS = 3  # Recent usage stays under this for a client that takes a fifth of one slot.
COOL_DOWN_FACTOR = 3  # A cool-down is this many times as long as the request before it.
MAX_COOL_DOWN_SECONDS = 2


class Requester(NamedTuple):
    """Names the client that is charged for a request. Only one that is rate limited can count as greedy."""

    name: str
    is_rate_limited: bool = False


@dataclass(eq=False)
class ClientState:
    is_rate_limited: bool
    waiting: deque[asyncio.Future["Slot"]] = field(default_factory=deque)
    running: int = 0
    is_cooling_down: bool = False
    _usage: float = 0
    _charged_at: float = 0

    def recent_usage(self, now: float) -> float:
        """Returns the seconds for which the client has held slots, with older use counting for less."""
        half_lives = (now - self._charged_at) / USAGE_HALF_LIFE_SECONDS
        return self._usage * 0.5**half_lives

    def charge(self, seconds: float, now: float) -> None:
        self._usage = self.recent_usage(now) + seconds
        self._charged_at = now


@dataclass(eq=False)
class Slot:
    """Permits one request to run, until it is released."""

    client: ClientState
    is_greedy: bool
    acquired_at: float


class FairQueue:
    """Hands each free slot to the waiting client that holds the fewest, and among those, has lately used the least.

    If `greedy_slots` is set, the clients that have lately used too much share that many slots. Each of them holds one
    at a time, and must cool down after each request. That leaves the CPU to other clients, and to polling.
    """

    def __init__(
        self, slots: int, per_client: int, greedy_slots: int = 0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._slots = slots
        self._per_client = per_client
        self._greedy_slots = greedy_slots
        self._clock = clock
        self._clients: LRUCache[Requester, ClientState] = LRUCache(MAX_TRACKED_CLIENTS)
        self._waiting_clients: dict[ClientState, None] = {}  # This is a set that keeps the order of arrival.
        self._held: set[Slot] = set()

    async def acquire(self, requester: Requester) -> Slot:
        """Waits for a slot, which the caller must release. Raises TooSoon if the client has too many waiting."""
        client = self._state_of(requester)
        if client.is_rate_limited and len(client.waiting) >= MAX_WAITING_PER_CLIENT:
            raise TooSoon(f"A client may have {MAX_WAITING_PER_CLIENT} requests waiting.", 1, Code.TOO_MANY_WAITING)
        granted: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        client.waiting.append(granted)
        self._waiting_clients[client] = None
        self._grant_free_slots()
        try:
            return await asyncio.shield(granted)
        except asyncio.CancelledError:
            if granted.done():
                self.release(granted.result())
            else:
                self._dequeue(client, granted)
            raise

    def release(self, slot: Slot) -> None:
        now = self._clock()
        held_seconds = now - slot.acquired_at
        client = slot.client
        client.running -= 1
        client.charge(held_seconds, now)
        if self._is_greedy(client):
            client.is_cooling_down = True
            cool_down_seconds = min(COOL_DOWN_FACTOR * held_seconds, MAX_COOL_DOWN_SECONDS)
            asyncio.get_running_loop().call_later(cool_down_seconds, self._end_cool_down, client)
        self._held.remove(slot)
        self._grant_free_slots()

    def _state_of(self, requester: Requester) -> ClientState:
        if requester not in self._clients:
            self._clients[requester] = ClientState(requester.is_rate_limited)
        return self._clients[requester]

    def _end_cool_down(self, client: ClientState) -> None:
        client.is_cooling_down = False
        self._grant_free_slots()

    def _grant_free_slots(self) -> None:
        while len(self._held) < self._slots:
            client = self._next_client()
            if client is None:
                return
            granted = client.waiting[0]
            self._dequeue(client, granted)
            client.running += 1
            slot = Slot(client, self._is_greedy(client), self._clock())
            self._held.add(slot)
            granted.set_result(slot)

    def _next_client(self) -> ClientState | None:
        now = self._clock()
        eligible = [client for client in self._waiting_clients if self._may_run(client)]
        return min(eligible, key=lambda client: (client.running, client.recent_usage(now)), default=None)

    def _dequeue(self, client: ClientState, granted: asyncio.Future[Slot]) -> None:
        client.waiting.remove(granted)
        if not client.waiting:
            del self._waiting_clients[client]

    def _is_greedy(self, client: ClientState) -> bool:
        if not self._greedy_slots or not client.is_rate_limited:
            return False
        return client.recent_usage(self._clock()) > GREEDY_ABOVE_SECONDS

    def _may_run(self, client: ClientState) -> bool:
        if not self._is_greedy(client):
            return client.running < self._per_client
        if client.running or client.is_cooling_down:
            return False
        held_by_greedy = [slot for slot in self._held if slot.is_greedy]
        return len(held_by_greedy) < self._greedy_slots
