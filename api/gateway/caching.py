"""Serving anonymous reads from the cache.

Each web process keeps the responses that it was lately asked for, up to a size. Only the warming job puts responses
in the cache that processes share, so no request, however made up, can add one there.
"""

import asyncio
import math
import time
from collections import Counter

from cachetools import LRUCache

from aggregator.models import ChangeLog
from api.gateway import cached_responses, warming
from api.gateway.cache_keys import CacheKey
from api.gateway.cached_responses import CachedResponse
from api.gateway.fair_queue import Turn
from api.gateway.messages import Request, Response
from api.gateway.pools import CHORES, READS, in_thread
from api.gateway.watching import Watched
from api.policies import Lifetime

MEMORY = 16_000_000
MOST_COUNTED = 2000


class ResponseCache:
    def __init__(self, log: Watched[ChangeLog]) -> None:
        self._log = log
        self._kept: LRUCache[CacheKey, tuple[CachedResponse, int]] = LRUCache(MEMORY, getsizeof=lambda entry: entry[1])
        self._making: dict[CacheKey, asyncio.Future[CachedResponse | None]] = {}
        self._demand = Counter[CacheKey]()
        self._reported_at = -math.inf

    async def held(self, key: CacheKey, request: Request) -> Response | None:
        """Only if this process has it at hand."""
        self._report_now_and_then()
        if cached := self._current(key, await self._log.get()):
            self._count(key, cached)
            return cached.response_to(request, b"hit")
        return None

    async def get(self, key: CacheKey, request: Request) -> Response:
        """Each caller queues for itself, and shares only a response that is already being made.

        So nobody waits in another's queue, and if the maker hangs up, the next caller takes over.
        """
        while True:
            log = await self._log.get()
            turn = await READS.turns.take(request.owner)
            cached, making = self._current(key, log), self._making.get(key)
            if not cached and not making:
                return await self._make(turn, key, log, request)
            READS.turns.end(turn)
            if making:
                cached = await asyncio.shield(making)
            if cached:
                return cached.response_to(request, b"hit")

    def _current(self, key: CacheKey, log: ChangeLog) -> CachedResponse | None:
        entry = self._kept.get(key)
        return entry[0] if entry and entry[0].holds(log) else None

    async def _make(self, turn: Turn, key: CacheKey, log: ChangeLog, request: Request) -> Response:
        making = self._making[key] = asyncio.get_running_loop().create_future()
        cached = None
        try:
            made, source = await READS.run_in(turn, _find_or_make, key, log, request)
            if isinstance(made, Response):  # it is not fit to share
                return made
            cached = made
            if len(cached.plain) <= cached_responses.LARGEST:
                size = len(cached.plain) + len(cached.gzipped) + len(key.query) + len(key.body) + 2000
                self._kept[key] = cached, size
            return cached.response_to(request, source)
        finally:
            del self._making[key]
            making.set_result(cached)

    def _count(self, key: CacheKey, cached: CachedResponse) -> None:
        """Counts repeats only, of what is quick to make, so that no client can set the warming job to costly work."""
        is_worth_it = cached.lifetime > Lifetime.BRIEFLY and cached.seconds < warming.SLOWEST
        if is_worth_it and (len(self._demand) < MOST_COUNTED or key in self._demand):
            self._demand[key] += 1

    def _report_now_and_then(self) -> None:
        """Even with nothing counted, since no page is warmed for a site that has no readers."""
        if time.monotonic() > self._reported_at + warming.EVERY / 2:
            in_thread(CHORES, warming.report_demand, self._demand)
            self._demand, self._reported_at = Counter(), time.monotonic()


def _find_or_make(key: CacheKey, log: ChangeLog, request: Request) -> tuple[CachedResponse | Response, bytes]:
    if cached := cached_responses.warmed(key, log):
        return cached, b"warm"
    return cached_responses.make(key, log, request.client, request.client_key), b"miss"
