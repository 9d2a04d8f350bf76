"""The change log as server-sent events. A stream is a coroutine, with no thread or connection of its own."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qs

from cachetools import TTLCache
from django.conf import settings

from aggregator.errors import Expired, TooSoon
from aggregator.listings.documents import to_json
from aggregator.listings.parameters import joined
from aggregator.models import ChangeLog
from aggregator.sync import positions
from aggregator.sync.changes import current_log
from aggregator.sync.following import ChangeFilter, follow
from api.front.bridge import CHORES, STREAMS, in_thread
from api.front.messages import Ask, Headers, Receive, Send, stream_out
from api.front.watching import Watched
from api.problems import DATABASE_DOWN

PATH = "/api/v1/changes/stream/"
HEADERS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]
TICK = 0.25
HEARTBEAT = 15
PER_CLIENT, PER_CLIENT_KEY, PER_PROCESS = 20, 2000, 10_000


class Batch(NamedTuple):
    events: list[tuple[int, bytes]]  # each with its blog's id
    everything: bytes
    cursor: str


class Streams:
    def __init__(self, log: Watched[ChangeLog]) -> None:
        self._watched = log
        self._open = Counter[str]()
        self._ticker: asyncio.Task[None] | None = None
        self._moved = asyncio.Event()
        self._log = ChangeLog()
        # Streams that are level with each other ask for the same batch, and share one query for it.
        self._batches: TTLCache[tuple[str, str, int], asyncio.Future[Batch]] = TTLCache(16, ttl=1)

    async def serve(self, ask: Ask, receive: Receive, send: Send, headers: Headers) -> None:
        asked = ChangeFilter.parse(joined(parse_qs(ask.query, keep_blank_values=True).items()))
        log = await in_thread(CHORES, current_log)
        since = ask.header(b"last-event-id") or asked.since
        number = positions.change_number(since, log) if since else log.head
        client = ask.client_key or ask.client
        most = PER_CLIENT_KEY if ask.client_key else PER_CLIENT if settings.RATE_LIMIT else PER_PROCESS
        if self._open[client] >= most or self._open.total() >= PER_PROCESS:
            raise TooSoon(f"A client may hold {most} streams, and a web process {PER_PROCESS}.", 30)

        self._open[client] += 1
        if not self._ticker or self._ticker.done():
            self._log, self._ticker = log, asyncio.create_task(self._tick())
        tasks = []
        try:
            await send({"type": "http.response.start", "status": 200, "headers": [*HEADERS, *headers]})
            tasks = [
                asyncio.create_task(self._feed(ask.origin, log, number, asked.blog, send)),
                asyncio.create_task(_closed(receive)),
            ]
            for done in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                done.result()
        finally:
            self._open[client] -= 1
            if not self._open[client]:
                del self._open[client]
            for task in tasks:
                task.cancel()

    async def _feed(self, origin: str, log: ChangeLog, number: int, blogs: tuple[int, ...] | None, send: Send) -> None:
        """Ends when the reader is too slow or the cursor has expired. The reader then resumes, or is told 410."""
        cursor, wanted = positions.cursor(log, number), None if blogs is None else set(blogs)
        with suppress(TimeoutError, Expired):
            await stream_out(send, b"retry: 2000\nid: %s\n\n" % cursor.encode())
            written_at = time.monotonic()
            while True:
                data = b""
                if self._log.head > number and (batch := await self._batch(origin, cursor)):
                    cursor, number = batch.cursor, int(batch.cursor.partition("-")[2])
                    data = (
                        batch.everything
                        if wanted is None
                        else b"".join(it for blog, it in batch.events if blog in wanted)
                    )
                else:
                    await self._moved.wait()
                if data or time.monotonic() - written_at >= HEARTBEAT:
                    await stream_out(send, data or b": heartbeat\nid: %s\n\n" % cursor.encode())
                    written_at = time.monotonic()

    async def _batch(self, origin: str, cursor: str) -> Batch | None:
        key = origin, cursor, self._log.head
        if not (batch := self._batches.get(key)):
            batch = self._batches[key] = in_thread(STREAMS, _read_batch, origin, cursor, self._log)
        try:
            return await asyncio.shield(batch)
        except DATABASE_DOWN:
            return None

    async def _tick(self) -> None:
        """Wakes every stream when the log moves, and now and then for heartbeats."""
        woken_at = time.monotonic()
        while self._open:
            await asyncio.sleep(TICK)
            head = self._log.head
            with suppress(*DATABASE_DOWN):
                self._log = await self._watched.get()
            if self._log.head != head or time.monotonic() - woken_at > 2:
                self._moved.set()
                self._moved, woken_at = asyncio.Event(), time.monotonic()


def _read_batch(origin: str, cursor: str, log: ChangeLog) -> Batch:
    found = follow(ChangeFilter(cursor), log)
    events = [
        (
            it.change.blog_id,
            f"id: {it.cursor}\nevent: {it.change.type}\ndata: ".encode() + to_json(it.document(origin)) + b"\n\n",
        )
        for it in found.results
    ]
    return Batch(events, b"".join(event for _, event in events), found.cursor)


async def _closed(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
