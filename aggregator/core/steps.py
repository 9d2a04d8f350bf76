"""Work that waits without holding a thread: a generator that yields each future that it waits for.

Django's connections belong to threads, so one thread takes all the steps of hundreds of polls, and none of them waits
for another's server or parser.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from threading import Timer
from typing import Any, TypeVar

T = TypeVar("T")

Steps = Generator[Future[Any], None, T]


def result_of(future: Future[T]) -> Steps[T]:
    try:
        yield future
    finally:
        future.cancel()  # for steps that are abandoned
    return future.result()


def give_way() -> Future[None]:
    """Yielded between two parts of a long piece of work."""
    done: Future[None] = Future()
    done.set_result(None)
    return done


def pause(seconds: float) -> Future[None]:
    later: Future[None] = Future()
    Timer(seconds, later.set_result, [None]).start()
    return later


def run(steps: Steps[T]) -> T:
    try:
        while True:
            wait([next(steps)])
    except StopIteration as end:
        return end.value


def ahead(all_steps: Iterable[Steps[T]], count: int) -> Iterator[T]:
    """Their results in order, with so many begun before their turn. Each must wait for something."""
    begun = deque[tuple[Future[Any], Steps[T]]]()
    queued = ((next(steps), steps) for steps in all_steps)
    while True:
        begun.extend(islice(queued, count + 1 - len(begun)))
        if not begun:
            return
        first_wait, steps = begun.popleft()
        wait([first_wait])
        yield run(steps)


def run_together(all_steps: Iterable[Steps[Any]], at_once: int) -> None:
    queued, waiting = iter(all_steps), dict[Future[Any], Steps[Any]]()
    while True:
        waiting |= {give_way(): steps for steps in islice(queued, at_once - len(waiting))}
        if not waiting:
            return
        for done in wait(waiting, return_when=FIRST_COMPLETED).done:
            steps = waiting.pop(done)
            if future := next(steps, None):
                waiting[future] = steps
