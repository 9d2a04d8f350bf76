"""Serving anonymous reads from finished pages.

Each web process keeps the pages that it was lately asked for, up to a size. Only beat writes to the cache that
processes share, so no request, however made up, can add to that.
"""

import asyncio
import time
from collections import Counter

from cachetools import LRUCache

from aggregator.models import ChangeLog
from api.freshness import Lifetime
from api.front import cached_responses, warming
from api.front.cache_keys import CacheKey
from api.front.cached_responses import CachedResponse
from api.front.messages import Request, Response
from api.front.pools import CHORES, READS, in_thread
from api.front.turns import Turn
from api.front.watching import Watched

MEMORY = 16_000_000
MOST_COUNTED = 2000


class PageCache:
    def __init__(self, log: Watched[ChangeLog]) -> None:
        self._log = log
        self._pages: LRUCache[CacheKey, tuple[CachedResponse, int]] = LRUCache(MEMORY, getsizeof=lambda entry: entry[1])
        self._making: dict[CacheKey, asyncio.Future[CachedResponse | None]] = {}
        self._demand = Counter[CacheKey]()
        self._reported_at = time.monotonic()

    async def held(self, question: CacheKey, ask: Request) -> Response | None:
        log = await self._log.get()
        if (entry := self._pages.get(question)) and entry[0].holds(log):
            self._count(question, entry[0])
            return entry[0].answer(ask, b"hit")
        return None

    async def answer(self, question: CacheKey, ask: Request) -> Response:
        """Each caller queues for itself, and shares only a page that is already being made.

        So nobody waits in another's queue, and if the maker hangs up, the next caller takes over.
        """
        while True:
            log = await self._log.get()
            turn = await READS.turns.take(ask.owner)
            entry, making = self._pages.get(question), self._making.get(question)
            if not making and not (entry and entry[0].holds(log)):
                return await self._make(turn, question, log, ask)
            READS.turns.end(turn)
            if page := await asyncio.shield(making) if making else entry and entry[0]:
                return page.answer(ask, b"hit")

    async def _make(self, turn: Turn, question: CacheKey, log: ChangeLog, ask: Request) -> Response:
        making = self._making[question] = asyncio.get_running_loop().create_future()
        page = None
        try:
            made, source = await READS.run_in(turn, _find_or_make, question, log, ask)
            if isinstance(made, Response):  # it is not fit to share
                return made
            page = made
            if len(page.plain) <= cached_responses.LARGEST:
                size = len(page.plain) + len(page.gzipped) + len(question.query) + len(question.body) + 2000
                self._pages[question] = page, size
            return page.answer(ask, source)
        finally:
            del self._making[question]
            making.set_result(page)

    def _count(self, question: CacheKey, page: CachedResponse) -> None:
        """Counts repeats only, of pages that are quick to make, so that no client can set beat to costly work."""
        is_worth_it = page.keep > Lifetime.BRIEFLY and page.seconds < warming.SLOWEST
        if is_worth_it and (len(self._demand) < MOST_COUNTED or question in self._demand):
            self._demand[question] += 1
        if time.monotonic() > self._reported_at + warming.EVERY / 2:
            in_thread(CHORES, warming.report_demand, self._demand)
            self._demand, self._reported_at = Counter(), time.monotonic()


def _find_or_make(question: CacheKey, log: ChangeLog, ask: Request) -> tuple[CachedResponse | Response, bytes]:
    if page := cached_responses.warmed(question, log):
        return page, b"warm"
    return cached_responses.make(question, log, ask.client, ask.client_key), b"miss"
