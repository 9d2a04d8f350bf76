"""Calls go to the quickest lane first, and one that outgrows a lane's budget starts again in the next.

So a call waits only behind calls of about its own cost, however costly others are.
"""

import os
import pickle
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from queue import Empty, PriorityQueue
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, TypeVar

from aggregator.core.processes import start_helper
from aggregator.core.steps import Steps, result_of

T = TypeVar("T")


class LaneLimit(NamedTuple):
    seconds: float  # of CPU time
    megabytes: int


LIMITS = (LaneLimit(0.4, 40), LaneLimit(3, 80), LaneLimit(20, 300))
QUICK_LANE_IDLES = 60  # seconds before its process ends; the others' end at once, and give their memory back
IN_MEMORY = 200_000  # larger calls and results wait on disk
BYTES_A_SECOND = 200_000  # a call yields to smaller ones, for longer the larger it is
PIPE_BYTES = 256 * 1024  # so that a usual feed crosses at one go


class TooCostly(Exception):
    """The message is fit to show to the blog's author."""


class Crash(Exception):
    """Our own code failed."""


@dataclass
class SandboxUsage:
    """What one blog's calls have cost. One that is expected to be costly leaves the quick lane to others."""

    expected_costly: bool = False
    may_be_costly: bool = True  # if not, the quick lane's budget is all that it gets
    was_costly: bool = False
    core: int = 0  # each number has lanes of its own, for a command that wants several cores


@dataclass(order=True)
class Call:
    due: float
    pickled: IO[bytes] = field(compare=False)
    may_move: bool = field(compare=False)
    answer: Future[IO[bytes]] = field(compare=False, default_factory=Future)


def call(cost: SandboxUsage, function: Callable[..., T], *args: Any) -> Steps[T]:
    """The function must be importable without Django, and raise nothing."""
    with SpooledTemporaryFile(IN_MEMORY) as pickled:
        pickle.dump((function, args), pickled)
        del args  # many calls may be waiting
        waiting = Call(time.monotonic() + pickled.tell() / BYTES_A_SECOND, pickled, cost.may_be_costly)
        first_lane = 1 if cost.expected_costly else 0
        _lanes(os.getpid(), cost.core)[first_lane].add(waiting)
        try:
            answer = yield from result_of(waiting.answer)
        except TooCostly:
            cost.was_costly = True
            raise
    with answer:
        value, failure, seconds = pickle.load(answer)
    cost.was_costly |= seconds > LIMITS[0].seconds
    if failure:
        raise Crash(failure)
    return value


def backlog() -> int:
    return _lanes(os.getpid(), 0)[0].calls.qsize()


@cache
def _lanes(pid: int, core: int) -> list["Lane"]:
    """Keyed by process, because a fork does not inherit their threads."""
    lanes: list[Lane] = []
    for number in reversed(range(len(LIMITS))):
        lanes.insert(0, Lane(number, lanes[0] if lanes else None))
    return lanes


class Lane:
    def __init__(self, number: int, slower: "Lane | None") -> None:
        self.number, self.slower, self.calls = number, slower, PriorityQueue[Call]()
        self.process: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._serve, name="sandbox", daemon=True).start()

    def add(self, call: Call) -> None:
        self.calls.put(call)

    def _serve(self) -> None:
        idles = 0 if self.number else QUICK_LANE_IDLES
        while True:
            try:
                call = self.calls.get(timeout=idles if self.process else None)
            except Empty:
                self._end_process()
                continue
            try:
                if not call.answer.cancelled() and (answer := self._attempt(call)):
                    call.answer.set_result(answer)
            except Exception as error:
                self._end_process()
                if call.answer.running() or call.answer.set_running_or_notify_cancel():
                    call.answer.set_exception(error)

    def _attempt(self, call: Call) -> IO[bytes] | None:
        """None where the call has gone on to the next lane."""
        if not self.process or self.process.poll() is not None:
            self.process = self._start_process()
        with suppress(BrokenPipeError, EOFError):
            return _exchange(self.process, call.pickled)
        if (status := self.process.wait()) > 0:
            raise Crash(f"The sandbox's process ended with status {status}.")
        self._end_process()
        if not (self.slower and call.may_move):
            seconds, megabytes = LIMITS[self.number]
            raise TooCostly(f"The feed cannot be read within {seconds:g} seconds of CPU time and {megabytes} MB.")
        self.slower.add(call)
        return None

    def _start_process(self) -> subprocess.Popen[bytes]:
        return start_helper(
            __package__,
            [*map(str, LIMITS[self.number]), str(5 * self.number)],
            # So glibc frees large blocks, and does not give back each post's tree only to ask for it again.
            {"MALLOC_MMAP_THRESHOLD_": "2000000", "MALLOC_TRIM_THRESHOLD_": "4000000"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=PIPE_BYTES,
        )

    def _end_process(self) -> None:
        if self.process:
            with suppress(BrokenPipeError), self.process:
                self.process.kill()
            self.process = None


def _exchange(process: subprocess.Popen[bytes], pickled: IO[bytes]) -> IO[bytes]:
    assert process.stdin
    assert process.stdout
    pickled.seek(0)
    process.stdin.write(b"!")
    shutil.copyfileobj(pickled, process.stdin)
    process.stdin.flush()
    answer = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115  The caller closes it.
    left = int.from_bytes(process.stdout.read(8)) or 1
    while left:
        if not (chunk := process.stdout.read(min(left, IN_MEMORY))):
            raise EOFError
        left -= answer.write(chunk)
    answer.seek(0)
    return answer
