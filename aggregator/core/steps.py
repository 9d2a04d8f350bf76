"""Runs work that waits without holding a thread: a generator that yields each future that it waits for.

Django's connections belong to threads, so one thread takes all the steps of hundreds of polls, and none of them waits
for another's server or parser. They share that thread's connection, so no step may yield inside a transaction.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from threading import Timer
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")

Steps = Generator[Future[Any], None, T]


class YieldedInTransaction(RuntimeError):
    """A generator yielded inside `atomic()`, so other work on the same thread would have joined its transaction."""


def advance(steps: Steps[Any]) -> Future[Any]:
    """Runs the generator to its next yield, as `next` does, and returns the future that it waits for.

    Raises StopIteration at the end. A generator that yields inside a transaction of its own is closed, which rolls
    that transaction back, and YieldedInTransaction is raised.
    """
    open_before = len(connection.atomic_blocks)
    future = next(steps)
    if len(connection.atomic_blocks) > open_before:
        place = _place_of_yield(steps)
        steps.close()
        raise YieldedInTransaction(f"A step yielded inside a transaction, in {place}. End the transaction first.")
    return future


def _place_of_yield(steps: Any) -> str:
    """Returns the chain of `yield from` calls at which a generator is suspended, such as "poll > fetch"."""
    names = []
    while isinstance(steps, Generator):
        names.append(getattr(steps, "__name__", "?"))
        steps = getattr(steps, "gi_yieldfrom", None)
    return " > ".join(names)


def result_of(future: Future[T]) -> Steps[T]:
    """Waits for the future and returns its result. The future is cancelled if the steps are abandoned meanwhile."""
    try:
        yield future
    finally:
        future.cancel()
    return future.result()


def give_way() -> Future[None]:
    """Returns a finished future. Long work yields one between its parts, so that other work can run."""
    done: Future[None] = Future()
    done.set_result(None)
    return done


def pause(seconds: float) -> Future[None]:
    """Returns a future that finishes after this many seconds."""
    later: Future[None] = Future()
    Timer(seconds, later.set_result, [None]).start()
    return later


def run(steps: Steps[T]) -> T:
    """Runs one generator to its end, blocking this thread while it waits, and returns its result."""
    try:
        while True:
            wait([advance(steps)])
    except StopIteration as end:
        return end.value


def run_ahead(all_steps: Iterable[Steps[T]], count: int) -> Iterator[T]:
    """Yields the generators' results in order, while the next `count` generators have already taken their first step.

    Each generator must yield at least once.
    """
    not_begun = iter(all_steps)
    begun: deque[tuple[Future[Any], Steps[T]]] = deque()
    while True:
        for steps in islice(not_begun, count + 1 - len(begun)):
            begun.append((advance(steps), steps))
        if not begun:
            return
        first_future, steps = begun.popleft()
        wait([first_future])
        yield run(steps)


def run_together(all_steps: Iterable[Steps[Any]], at_once: int, when_idle: Callable[[], None] | None = None) -> None:
    """Runs every generator to its end on this thread, with up to `at_once` of them under way at a time.

    `when_idle` is called whenever all of those are waiting.
    """
    not_begun = iter(all_steps)
    waiting: dict[Future[Any], Steps[Any]] = {}
    while True:
        for steps in islice(not_begun, at_once - len(waiting)):
            waiting[give_way()] = steps
        if not waiting:
            return
        if when_idle and not any(future.done() for future in waiting):
            when_idle()
        for done in wait(waiting, return_when=FIRST_COMPLETED).done:
            steps = waiting.pop(done)
            try:
                waiting[advance(steps)] = steps
            except StopIteration:
                continue
