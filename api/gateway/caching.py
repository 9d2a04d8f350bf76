"""Serves anonymous reads from the cache.

Each web process keeps the responses that it was lately asked for, up to a size. Only the warming job puts responses
in the cache that processes share, so no request, however made up, can add one there.
"""

import asyncio
import math
import time
from collections import Counter
from typing import NamedTuple

from cachetools import LRUCache

from aggregator.models import ChangeLog
from api.gateway import cached_responses, warming
from api.gateway.cache_keys import CacheKey
from api.gateway.cached_responses import CachedResponse
from api.gateway.fair_queue import Slot
from api.gateway.messages import GatewayRequest, GatewayResponse
from api.gateway.pools import READS, in_background
from api.gateway.watching import Watched
from api.policies import Lifetime

MAX_MEMORY_BYTES = 16_000_000
ENTRY_OVERHEAD_BYTES = 2000
MAX_COUNTED_KEYS = 2000


class SizedResponse(NamedTuple):
    response: CachedResponse
    size: int


class ResponseCache:
    def __init__(self, log: Watched[ChangeLog]) -> None:
        self._log = log
        self._entries: LRUCache[CacheKey, SizedResponse] = LRUCache(MAX_MEMORY_BYTES, lambda entry: entry.size)
        self._rendering: dict[CacheKey, asyncio.Future[CachedResponse | None]] = {}
        self._demand: Counter[CacheKey] = Counter()
        self._reported_at = -math.inf

    async def get_from_memory(self, key: CacheKey, request: GatewayRequest) -> GatewayResponse | None:
        """Returns the response if this process has a fresh one. The request takes no thread and joins no queue."""
        self._report_demand_if_due()
        log = await self._log.get()
        if cached := self._fresh_entry(key, log):
            self._count_demand(key, cached)
            return cached.response_to(request, b"hit")
        return None

    async def get_or_render(self, key: CacheKey, request: GatewayRequest) -> GatewayResponse:
        """Waits for a thread and renders the response, unless another request has rendered it or is rendering it.

        Each request queues for itself first, so nobody waits in another client's queue. If the client whose request
        is being rendered hangs up, the next request takes over.
        """
        while True:
            log = await self._log.get()
            slot = await READS.queue.acquire(request.requester)
            cached = self._fresh_entry(key, log)
            rendering = self._rendering.get(key)
            if not cached and not rendering:
                return await self._render(slot, key, log, request)
            READS.queue.release(slot)
            if rendering:
                cached = await asyncio.shield(rendering)
            if cached:
                return cached.response_to(request, b"hit")

    def _fresh_entry(self, key: CacheKey, log: ChangeLog) -> CachedResponse | None:
        entry = self._entries.get(key)
        return entry.response if entry and entry.response.is_fresh(log) else None

    async def _render(self, slot: Slot, key: CacheKey, log: ChangeLog, request: GatewayRequest) -> GatewayResponse:
        rendering = asyncio.get_running_loop().create_future()
        self._rendering[key] = rendering
        cached = None
        try:
            result, x_cache = await READS.run_in_slot(slot, _get_shared_or_render, key, log, request)
            if isinstance(result, GatewayResponse):  # The view does not allow this response to be shared.
                return result
            cached = result
            self._keep(key, cached)
            return cached.response_to(request, x_cache)
        finally:
            del self._rendering[key]
            rendering.set_result(cached)

    def _keep(self, key: CacheKey, cached: CachedResponse) -> None:
        if len(cached.plain) <= cached_responses.MAX_CACHED_BYTES:
            size = len(cached.plain) + len(cached.gzipped) + len(key.query) + len(key.body) + ENTRY_OVERHEAD_BYTES
            self._entries[key] = SizedResponse(cached, size)

    def _count_demand(self, key: CacheKey, cached: CachedResponse) -> None:
        """Counts a cache hit, if its response is quick to render, so that no client can make warming costly."""
        if cached.lifetime <= Lifetime.BRIEFLY or cached.render_seconds >= warming.MAX_RENDER_SECONDS:
            return
        if len(self._demand) < MAX_COUNTED_KEYS or key in self._demand:
            self._demand[key] += 1

    def _report_demand_if_due(self) -> None:
        """Reports even when no hit was counted, because the warming job runs only for a site that has readers."""
        if time.monotonic() > self._reported_at + warming.REPORT_EVERY_SECONDS:
            in_background(warming.report_demand, self._demand)
            self._demand = Counter()
            self._reported_at = time.monotonic()


def _get_shared_or_render(
    key: CacheKey, log: ChangeLog, request: GatewayRequest
) -> tuple[CachedResponse | GatewayResponse, bytes]:
    """Returns the response, and the value of the X-Cache header that says where it came from."""
    if cached := cached_responses.get_shared(key, log):
        return cached, b"warm"
    return cached_responses.render_for_cache(key, log, request.client, request.client_key), b"miss"
