"""The threads on which Django runs, and whose turn it is on them.

Django's own ASGI handler gives each request a new thread, and so a new database connection. A few lasting threads
keep theirs, bound the load on the database, and answer about twice as fast.
"""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import close_old_connections

from api.deadlines import Stoppable
from api.gateway.fair_queue import Owner, Turn, Turns
from api.problems import TooSlow

T = TypeVar("T")

DEADLINE, GREEDY_DEADLINE = 10, 1  # seconds of work for one request
CHORES = ThreadPoolExecutor(2, "chores")  # for the process's own work, so that no client delays a limit or a removal
ALONE, SHARED = 0.005, 0.0005  # seconds for which a thread may keep the interpreter

_running: set[Turn] = set()


class Pool:
    def __init__(self, name: str, threads: int, each: int, for_greedy: int = 0, seconds: float | None = None) -> None:
        self.turns, self._seconds = Turns(threads, each, for_greedy), seconds
        self._threads = ThreadPoolExecutor(threads, name)

    async def run(self, owner: Owner, work: Callable[..., T], *args: Any) -> T:
        return await self.run_in(await self.turns.take(owner), work, *args)

    async def run_in(self, turn: Turn, work: Callable[..., T], *args: Any) -> T:
        """Cancelling this stops the work. The turn lasts until the thread is free."""
        stoppable, seconds = Stoppable(), GREEDY_DEADLINE if turn.is_greedy else self._seconds
        running = in_thread(self._threads, stoppable.run, work, *args)
        _running.add(turn)
        _share_the_interpreter()
        running.add_done_callback(lambda done: self._end(turn))
        running.add_done_callback(lambda done: done.exception())  # of work that was stopped, nobody cares
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.shield(running)
        except TimeoutError:
            raise TooSlow(
                f"A request may take {self._seconds:g} s, or {GREEDY_DEADLINE} s after much other work. Ask for less."
            ) from None
        finally:
            if not running.done():
                stoppable.stop()

    def _end(self, turn: Turn) -> None:
        _running.remove(turn)
        _share_the_interpreter()
        self.turns.end(turn)


def _share_the_interpreter() -> None:
    """A query gives it up many times, and waits behind a busy thread for each. Short waits cost throughput."""
    sys.setswitchinterval(SHARED if len({turn.client for turn in _running}) > 1 else ALONE)


READS = Pool("reads", 6, each=2, for_greedy=2, seconds=DEADLINE)
FILES = Pool("files", 4, each=2, seconds=DEADLINE)  # so that a bucket that hangs holds up no listing
WRITES = Pool("writes", 4, each=2, for_greedy=1, seconds=DEADLINE)  # they may wait for a lock, which reads never do
SLOW = Pool("slow", 8, each=3)  # for what may wait on a blog's server, or on an admin's bulk action
STEPS = Pool("steps", 2, each=1)
STREAMS = Pool("streams", 1, each=1)


def in_thread(threads: ThreadPoolExecutor, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
    def with_sound_connection() -> T:
        close_old_connections()
        return work(*args)

    return asyncio.get_running_loop().run_in_executor(threads, with_sound_connection)
