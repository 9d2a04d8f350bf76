"""Streams the change log as server-sent events. A stream is a coroutine, with no thread or connection of its own."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from cachetools import TTLCache

from aggregator.core.db.outages import DATABASE_DOWN
from aggregator.core.errors import Expired, Unidentified
from aggregator.core.parameters import FLAG, Parameters, number, parameter
from aggregator.models import ChangeLog
from aggregator.outputs.sync.following import MAX_CHANGES_PER_PAGE
from aggregator.outputs.sync.narrowing import StreamFilter
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log
from api.gateway.change_batches import BatchKey, EventBatch, read_batch
from api.gateway.fair_queue import Requester, Slot
from api.gateway.pools import STREAMS
from api.gateway.stream_followers import Follower, StreamFollowers
from api.gateway.watching import Watched

CHECK_LOG_EVERY_SECONDS = 0.25
WAKE_EVERY_SECONDS = 2
HEARTBEAT_EVERY_SECONDS = 15
KEEP_BATCH_SECONDS = 1
MAX_KEPT_BATCH_BYTES = 12_000_000
UP_TO_DATE_STREAMS = Requester("streams that are up to date")


@dataclass(frozen=True)
class ContentOption(Parameters):
    content: bool = parameter(FLAG, "`false` leaves `content_html` out", default=True)


@dataclass(frozen=True)
class StreamQuery(StreamFilter, ContentOption):
    seconds: int | None = parameter(number(1, 3600), "Ends the stream after about so long; by default it never ends")


class ChangeStreams:
    """Serves all of a process's streams. Those that are level with each other share one query for each batch."""

    def __init__(self) -> None:
        self._watched_log = Watched(current_log)
        self._log = ChangeLog()
        self._followers = StreamFollowers()
        self._open_count = 0
        self._watcher: asyncio.Task[None] | None = None
        self._wake_up = asyncio.Event()
        self._batches: TTLCache[BatchKey, EventBatch] = TTLCache(
            MAX_KEPT_BATCH_BYTES, KEEP_BATCH_SECONDS, getsizeof=EventBatch.size_in_memory
        )
        self._reading: dict[BatchKey, asyncio.Task[EventBatch]] = {}

    async def events(
        self,
        client: str,
        origin: str,
        log: ChangeLog,
        after_number: int,
        query: StreamQuery,
        follower: Follower | None = None,
    ) -> AsyncIterator[bytes]:
        """Yields the changes that follow `after_number`, as they happen.

        The stream ends if its cursor expires, or its follower's token. The client reconnects, and gets a 410 or a 401.
        """
        cursor = cursors.cursor(log, after_number)
        ends_at = time.monotonic() + (query.seconds or math.inf)
        self._open_count += 1
        if not self._watcher or self._watcher.done():
            self._log = log
            self._watcher = asyncio.create_task(self._watch_log())
        try:
            yield b"retry: 2000\nid: %s\n\n" % cursor.encode()
            written_at = time.monotonic()
            while time.monotonic() < ends_at:
                data = b""
                batch = None
                if self._log.head > after_number:
                    key = BatchKey(origin, query.content, cursor, self._log.last_removal)
                    batch = await self._get_batch(client, key, after_number)
                followed = None
                if batch and follower:
                    try:
                        followed = await self._followers.blogs_of(follower, batch.last_number)
                    except DATABASE_DOWN:
                        batch = None
                if batch:
                    cursor = batch.cursor
                    after_number = batch.last_number
                    data = batch.narrowed_by(query, followed)
                    del batch  # A slow client must keep in memory only what is being sent to it.
                else:
                    await self._wake_up.wait()
                if not data and time.monotonic() - written_at >= HEARTBEAT_EVERY_SECONDS:
                    data = b": heartbeat\nid: %s\n\n" % cursor.encode()
                if data:
                    yield data
                    written_at = time.monotonic()
            yield b"id: %s\n\n" % cursor.encode()
        except (Expired, Unidentified):
            return
        finally:
            self._open_count -= 1

    async def _get_batch(self, client: str, key: BatchKey, after_number: int) -> EventBatch | None:
        """Returns the batch, reading it unless another stream has. Returns None if the caller must try again later.

        Streams that are up to date queue together, and a backlog is charged to the client that asks for it.
        """
        if not self._is_kept_or_being_read(key):
            is_up_to_date = self._log.head - after_number <= MAX_CHANGES_PER_PAGE
            slot = await STREAMS.queue.acquire(UP_TO_DATE_STREAMS if is_up_to_date else Requester(client))
            if self._is_kept_or_being_read(key):
                STREAMS.queue.release(slot)
            else:
                self._reading[key] = asyncio.create_task(self._read_and_keep(slot, key, after_number))
        if key not in self._reading:
            return self._batches.get(key)
        try:
            return await asyncio.shield(self._reading[key])
        except DATABASE_DOWN:
            return None

    def _is_kept_or_being_read(self, key: BatchKey) -> bool:
        return key in self._batches or key in self._reading

    async def _read_and_keep(self, slot: Slot, key: BatchKey, after_number: int) -> EventBatch:
        try:
            batch = await STREAMS.run_in_slot(slot, read_batch, key, after_number, self._log)
        finally:
            del self._reading[key]
        with suppress(ValueError):  # The batch is too large to keep.
            self._batches[key] = batch
        return batch

    async def _watch_log(self) -> None:
        """Wakes every stream when the log moves, and now and then so that each can send a heartbeat or end."""
        woken_at = time.monotonic()
        while self._open_count:
            await asyncio.sleep(CHECK_LOG_EVERY_SECONDS)
            old_head = self._log.head
            with suppress(*DATABASE_DOWN):
                self._log = await self._watched_log.get()
            if self._log.head != old_head or time.monotonic() - woken_at > WAKE_EVERY_SECONDS:
                self._wake_up.set()
                self._wake_up = asyncio.Event()
                woken_at = time.monotonic()


CHANGE_STREAMS = ChangeStreams()
