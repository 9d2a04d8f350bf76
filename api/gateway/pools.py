"""Provides the pools of threads on which Django runs, each behind a fair queue.

Django's own ASGI handler gives each request a new thread, and so a new database connection. A few lasting threads
keep their connections, bound the load on the database, and take less CPU for each request.
"""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import close_old_connections

from api.deadlines import Stoppable
from api.gateway.fair_queue import FairQueue, Requester, Slot
from api.problems import TooSlow

T = TypeVar("T")

DEADLINE_SECONDS = 10
GREEDY_DEADLINE_SECONDS = 1
USUAL_SWITCH_INTERVAL_SECONDS = 0.005
SHORT_SWITCH_INTERVAL_SECONDS = 0.0005

# The process's own tasks have threads of their own, so that no client can delay a rate limit or a removal.
BACKGROUND_THREADS = ThreadPoolExecutor(2, "background")

_running_slots: set[Slot] = set()


class Pool:
    def __init__(
        self,
        name: str,
        threads: int,
        per_client: int,
        greedy_slots: int = 0,
        deadline_seconds: float | None = None,
        hurries_the_greedy: bool = True,
    ) -> None:
        self.queue = FairQueue(threads, per_client, greedy_slots)
        self.deadline_seconds = deadline_seconds
        self._hurries_the_greedy = hurries_the_greedy
        self._threads = ThreadPoolExecutor(threads, name)

    async def run(self, requester: Requester, work: Callable[..., T], *args: Any) -> T:
        slot = await self.queue.acquire(requester)
        return await self.run_in_slot(slot, work, *args)

    async def run_in_slot(self, slot: Slot, work: Callable[..., T], *args: Any) -> T:
        """Runs the work on a thread, and releases the slot once that thread is free again.

        The work is stopped if this coroutine is cancelled, or at the deadline, which raises TooSlow.
        """
        stoppable = Stoppable()
        running = _in_thread(self._threads, stoppable.run, work, *args)
        _running_slots.add(slot)
        _adjust_switch_interval()
        running.add_done_callback(lambda _: self._release(slot))
        running.add_done_callback(silence_unawaited_error)  # Nobody awaits work that was stopped.
        is_hurried = slot.is_greedy and self._hurries_the_greedy
        deadline_seconds = GREEDY_DEADLINE_SECONDS if is_hurried else self.deadline_seconds
        try:
            async with asyncio.timeout(deadline_seconds):
                return await asyncio.shield(running)
        except TimeoutError:
            raise TooSlow(
                f"A request may take {self.deadline_seconds:g} s, "
                f"or {GREEDY_DEADLINE_SECONDS} s after much other work. Ask for less."
            ) from None
        finally:
            if not running.done():
                stoppable.stop()

    def _release(self, slot: Slot) -> None:
        _running_slots.remove(slot)
        _adjust_switch_interval()
        self.queue.release(slot)


def _adjust_switch_interval() -> None:
    """Makes Python switch threads more often while the requests of several clients are running.

    A query gives up the GIL many times, and each time waits a whole interval behind a busy thread. A short interval
    costs throughput, so it is not used while a single client is being served.
    """
    clients = {slot.client for slot in _running_slots}
    sys.setswitchinterval(SHORT_SWITCH_INTERVAL_SECONDS if len(clients) > 1 else USUAL_SWITCH_INTERVAL_SECONDS)


READS = Pool("reads", threads=6, per_client=2, greedy_slots=2, deadline_seconds=DEADLINE_SECONDS)
# Files have a pool of their own, so that a bucket that hangs holds up no listing.
FILES = Pool("files", threads=4, per_client=2, deadline_seconds=DEADLINE_SECONDS)
# Writes have a pool of their own, because they may wait for a lock, which reads never do.
WRITES = Pool("writes", threads=4, per_client=2, greedy_slots=1, deadline_seconds=DEADLINE_SECONDS)
# A greedy client of this pool waits its turn like any other, but keeps the whole deadline.
SYNCS = Pool(
    "syncs", threads=4, per_client=2, greedy_slots=2, deadline_seconds=DEADLINE_SECONDS, hurries_the_greedy=False
)
# This pool runs what may wait on a blog's server, or on an admin's bulk action.
SLOW = Pool("slow", threads=8, per_client=3)
STEPS = Pool("steps", threads=2, per_client=1)
STREAMS = Pool("streams", threads=1, per_client=1)


def in_background(work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
    """Starts one of the process's own tasks on a thread, outside every client's queue."""
    return _in_thread(BACKGROUND_THREADS, work, *args)


def silence_unawaited_error(future: asyncio.Future[Any]) -> None:
    """Marks a future's exception as retrieved, so that asyncio does not log it. Whoever awaits it still gets it."""
    future.exception()


def _in_thread(threads: ThreadPoolExecutor, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
    def run_with_usable_connection() -> T:
        close_old_connections()
        return work(*args)

    return asyncio.get_running_loop().run_in_executor(threads, run_with_usable_connection)
