"""The change log as server-sent events. A stream is a coroutine, with no thread or connection of its own."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from cachetools import TTLCache

from aggregator.core.errors import Expired
from aggregator.core.parameters import FLAG, Parameters, number, parameter
from aggregator.models import ChangeLog
from aggregator.outputs.sync.following import PAGE, ChangeFilter, Filing, LoggedChange, StreamFilter, follow
from aggregator.queries.listings.public_fields import to_json
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log
from api.gateway.fair_queue import Owner, Turn
from api.gateway.pools import STREAMS
from api.gateway.watching import Watched
from api.problems import DATABASE_DOWN

TICK = 0.25
HEARTBEAT = 15
SHARED_BYTES = 12_000_000  # of batches, each kept for a second
UP_TO_DATE = Owner("streams that are up to date")


@dataclass(frozen=True)
class Content(Parameters):
    content: bool = parameter(FLAG, "`false` leaves `content_html` out", default=True)


@dataclass(frozen=True)
class StreamQuery(StreamFilter, Content):
    seconds: int | None = parameter(number(1, 3600), "Ends the stream after about so long; by default it never ends")


class Key(NamedTuple):
    """Of a batch."""

    origin: str
    content: bool
    cursor: str
    last_removal: int  # that it allows for


class Event(NamedTuple):
    blog: int
    filing: Filing | None
    place: slice  # in its batch
    if_unwanted: bytes


class Batch(NamedTuple):
    """It is narrowed for each stream in memory, so that no filter, however rare, costs a query of its own."""

    everything: bytes
    events: list[Event]
    cursor: str

    def of(self, asked: StreamFilter) -> bytes:
        if not asked.is_narrow:
            return self.everything
        events = (it for it in self.events if asked.follows(it.blog))
        return b"".join(self.everything[it.place] if asked.wants(it.filing) else it.if_unwanted for it in events)


class ChangeStreams:
    def __init__(self) -> None:
        self._watched = Watched(current_log, TICK)
        self._open = 0
        self._ticker: asyncio.Task[None] | None = None
        self._moved = asyncio.Event()
        self._log = ChangeLog()
        # Streams that are level with each other ask for the same batch, and share one query for it.
        self._batches: TTLCache[Key, Batch] = TTLCache(
            SHARED_BYTES, 1, getsizeof=lambda it: len(it.everything) + 500 * len(it.events) + 1000
        )
        self._reading: dict[Key, asyncio.Task[Batch]] = {}

    async def events(
        self, client: str, origin: str, log: ChangeLog, number: int, asked: StreamQuery
    ) -> AsyncIterator[bytes]:
        """From the change after `number`. It ends once its cursor has expired, and the client is then told 410."""
        cursor, ends_at = cursors.cursor(log, number), time.monotonic() + (asked.seconds or math.inf)
        self._open += 1
        if not self._ticker or self._ticker.done():
            self._log, self._ticker = log, asyncio.create_task(self._tick())
        try:
            yield b"retry: 2000\nid: %s\n\n" % cursor.encode()
            written_at = time.monotonic()
            while time.monotonic() < ends_at:
                data, key = b"", Key(origin, asked.content, cursor, self._log.last_removal)
                if self._log.head > number and (batch := await self._batch(client, key, number)):
                    cursor, number = batch.cursor, int(batch.cursor.partition("-")[2])
                    data, batch = batch.of(asked), None  # only what is being sent is held
                else:
                    await self._moved.wait()
                if data or time.monotonic() - written_at >= HEARTBEAT:
                    yield data or b": heartbeat\nid: %s\n\n" % cursor.encode()
                    written_at = time.monotonic()
            yield b"id: %s\n\n" % cursor.encode()
        except Expired:
            return
        finally:
            self._open -= 1

    async def _batch(self, client: str, key: Key, number: int) -> Batch | None:
        """Streams that are up to date queue together, and a backlog is read in its own client's turn."""
        if key not in self._batches and key not in self._reading:
            turn = await STREAMS.turns.take(UP_TO_DATE if self._log.head - number <= PAGE else Owner(client))
            if key in self._batches or key in self._reading:
                STREAMS.turns.end(turn)
            else:
                self._reading[key] = asyncio.create_task(self._read(turn, key, number))
        with suppress(*DATABASE_DOWN):
            return await asyncio.shield(self._reading[key]) if key in self._reading else self._batches.get(key)
        return None

    async def _read(self, turn: Turn, key: Key, number: int) -> Batch:
        try:
            batch = await STREAMS.run_in(turn, _read_batch, key, number, self._log)
        finally:
            del self._reading[key]
        with suppress(ValueError):  # it is too large to keep
            self._batches[key] = batch
        return batch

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


CHANGE_STREAMS = ChangeStreams()


def _read_batch(key: Key, number: int, log: ChangeLog) -> Batch:
    """It ends at a round number, which brings streams that are catching up level with each other."""

    def written(it: LoggedChange | None) -> bytes:
        if not it:
            return b""
        return f"id: {it.cursor}\nevent: {it.change.type}\ndata: ".encode() + to_json(it.as_json(key.origin)) + b"\n\n"

    found = follow(ChangeFilter(since=key.cursor, limit=PAGE - number % PAGE), key.content, log)
    whole = list(map(written, found.results))
    edges = pairwise(accumulate(map(len, whole), initial=0))
    events = [
        Event(it.change.blog_id, it.filing, slice(*place), written(it.if_unwanted()))
        for it, place in zip(found.results, edges, strict=True)
    ]
    return Batch(b"".join(whole), events, found.cursor)
