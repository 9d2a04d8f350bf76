"""Serving anonymous reads from finished pages.

Each web process keeps the pages that it was lately asked for, up to a size. Only beat writes to the cache that
processes share, so no request, however made up, can add to that.
"""

import asyncio
import time
from collections import Counter

from cachetools import LRUCache

from aggregator.models import ChangeLog
from api.freshness import Keep
from api.front import pages, warming
from api.front.bridge import CHORES, QUICK, in_thread
from api.front.messages import Answer, Ask
from api.front.pages import Page
from api.front.questions import Question
from api.front.watching import Watched

MEMORY = 16_000_000
MOST_COUNTED = 2000


class PageCache:
    def __init__(self, log: Watched[ChangeLog]) -> None:
        self._log = log
        self._pages: LRUCache[Question, tuple[Page, int]] = LRUCache(MEMORY, getsizeof=lambda entry: entry[1])
        self._making: dict[Question, asyncio.Future[tuple[Page | Answer, bytes]]] = {}
        self._demand = Counter[Question]()
        self._reported_at = time.monotonic()

    async def answer(self, question: Question, ask: Ask) -> Answer:
        log = await self._log.get()
        if (entry := self._pages.get(question)) and entry[0].holds(log):
            self._count(question, entry[0])
            return entry[0].answer(ask, b"hit")
        if making := self._making.get(question):
            made, source = (await asyncio.shield(making))[0], b"hit"
            if isinstance(made, Answer):  # it was not fit to share
                made, source = await in_thread(QUICK, _find_or_make, question, log, ask)
        else:
            making = self._making[question] = in_thread(QUICK, _find_or_make, question, log, ask)
            making.add_done_callback(lambda done: self._keep(question, done))
            made, source = await asyncio.shield(making)
        return made.answer(ask, source) if isinstance(made, Page) else made

    def _keep(self, question: Question, done: asyncio.Future[tuple[Page | Answer, bytes]]) -> None:
        del self._making[question]
        if not done.exception() and isinstance(page := done.result()[0], Page) and len(page.plain) <= pages.LARGEST:
            size = len(page.plain) + len(page.gzipped) + len(question.query) + len(question.body) + 2000
            self._pages[question] = page, size

    def _count(self, question: Question, page: Page) -> None:
        """Counts repeats only, so what was asked once never competes for warming."""
        if page.keep > Keep.BRIEFLY and (len(self._demand) < MOST_COUNTED or question in self._demand):
            self._demand[question] += 1
        if time.monotonic() > self._reported_at + warming.EVERY / 2:
            in_thread(CHORES, warming.report_demand, self._demand)
            self._demand, self._reported_at = Counter(), time.monotonic()


def _find_or_make(question: Question, log: ChangeLog, ask: Ask) -> tuple[Page | Answer, bytes]:
    if page := pages.warmed(question, log):
        return page, b"warm"
    return pages.make(question, log, ask.client, ask.client_key), b"miss"
