"""The polling loop. It claims due blogs, and takes each poll a step further whenever what it waits for has arrived.

A poll is a generator (see `core/steps.py`), so one thread and one database connection serve hundreds of polls.
"""

import faulthandler
import resource
import sys
import time
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from aggregator.core import disk
from aggregator.core.steps import Steps, advance, give_way
from aggregator.core.stopping import stopping
from aggregator.intake.ingest.batching import Batcher
from aggregator.intake.polling.ending import FinishedPoll, end_polls
from aggregator.intake.polling.failures import poll_catching_errors
from aggregator.models import Blog, QueueEntry, QueueState
from aggregator.sandbox import lanes
from aggregator.store.poll_queue import claiming, leases

MAX_RUNNING_POLLS = 320
MIN_RUNNING_POLLS = 4
FILES_PER_POLL = 3  # two sockets and the response's body
SPARE_FILES = 100
CLAIMS_TO_FILL = 3  # the loop fills up in this many claims, so that it can claim again before it runs dry

QUICK_ANSWER_SECONDS = 0.2  # a poll that is younger than this may need the CPU at any moment
CLAIM_AGAIN_SECONDS = 0.25  # the longest that the loop waits or works before it looks for newly due blogs
GATHER_SECONDS = 0.02  # the wait, after one answer, for others to store with it
FAIRNESS_SECONDS = 0.1  # polls whose use of the loop's time differs by less than this keep their order
HUNG_AFTER_SECONDS = 120  # the process ends if one step takes this long, and its supervisor starts it again

# A suspect is a blog with which two workers in a row have died. It is polled alone, to see whether it is to blame.
SUSPECT_ALONE_SECONDS = 2
MAX_SUSPECT_WAIT = timedelta(minutes=1)

_leases_to_return: list[Blog] = []  # these are kept for the next run if the database will not take them back


class Concurrency(NamedTuple):
    """How much the loop does at once. More is cheaper, but keeps a newly due blog or another writer waiting longer."""

    max_busy_polls: int  # polls that need the CPU, or soon may
    gather_seconds: float  # how long the answers of a busy sandbox are left to add up
    chunks_per_transaction: int


PROMPT = Concurrency(max_busy_polls=96, gather_seconds=0.15, chunks_per_transaction=1)  # for a worker
BULK = Concurrency(max_busy_polls=2 * MAX_RUNNING_POLLS, gather_seconds=0.5, chunks_per_transaction=4)  # for a command


@dataclass(eq=False)
class RunningPoll:
    blog: Blog
    steps: Steps[FinishedPoll | None]
    waits_for: Future[Any] = field(default_factory=give_way)
    started_at: float = field(default_factory=time.monotonic)
    seconds_used: float = 0  # of the loop's time

    @property
    def is_suspect(self) -> bool:
        return self.blog.queue.lapses == QueueEntry.LAPSES_WHEN_SUSPECTED

    @property
    def age(self) -> float:
        return time.monotonic() - self.started_at


def has_work() -> bool:
    """Returns whether a blog is due, or is leased, since a worker may then have a lease to return."""
    return claiming.anything_due(timezone.now()) or QueueEntry.objects.filter(state=QueueState.LEASED).exists()


def poll_due(only: Collection[int] | None = None, concurrency: Concurrency = PROMPT) -> int:
    """Polls until no blog is due and no poll is running, and returns how many polls it finished."""
    _return_leases([], after_failure=True)
    loop = PollingLoop(only, concurrency)
    try:
        loop.run()
    finally:
        faulthandler.cancel_dump_traceback_later()
        for poll in loop.running:
            poll.steps.close()
        _return_leases([poll.blog for poll in loop.running], after_failure=not stopping.is_set())
    return loop.finished_count


def _return_leases(blogs: list[Blog], after_failure: bool) -> None:
    """Returns leases that will not be used, because one that lapsed would count against its blog."""
    _leases_to_return.extend(blogs)
    if _leases_to_return:
        leases.release(_leases_to_return, after_failure=after_failure)
        _leases_to_return.clear()


class PollingLoop:
    def __init__(self, only: Collection[int] | None, concurrency: Concurrency) -> None:
        self.only = only
        self.concurrency = concurrency
        self.max_running = _max_running_polls()
        self.claim_size = min(concurrency.max_busy_polls, self.max_running) // CLAIMS_TO_FILL
        self.batcher = Batcher(concurrency.chunks_per_transaction)
        self.running: list[RunningPoll] = []
        self.finished_count = 0
        self.scale = 0.0  # of the schedule, as the last claim found it
        self.renewed_at = -float("inf")
        self.just_claimed_suspect = False

    def run(self) -> None:
        while not stopping.is_set():
            self._renew_leases()
            are_more_due = True
            while are_more_due and self._has_room() and not stopping.is_set():
                are_more_due = self._claim()
            if not self.running:
                return
            self._wait_for_answers(are_more_due)
            ready = [poll for poll in self.running if poll.waits_for.done()]
            # The polls that have used the least of the loop's time go first.
            ready.sort(key=lambda poll: poll.seconds_used // FAIRNESS_SECONDS)
            self._advance(ready)

    def _renew_leases(self) -> None:
        if time.monotonic() > self.renewed_at + leases.LEASE.total_seconds() / 4:
            self.renewed_at = time.monotonic()
            faulthandler.dump_traceback_later(HUNG_AFTER_SECONDS, exit=True, file=sys.__stderr__ or 2)
            leases.renew([poll.blog for poll in self.running])

    def _has_room(self) -> bool:
        """Returns whether the loop can take on one more claim."""
        if not self.running:
            return True
        if any(poll.is_suspect and poll.age < SUSPECT_ALONE_SECONDS for poll in self.running):
            return False
        if len(self.running) + self.claim_size > self.max_running:
            return False
        needing_loop = [poll for poll in self.running if poll.waits_for.done() or poll.age < QUICK_ANSWER_SECONDS]
        busy_count = len(needing_loop) + lanes.backlog()
        return busy_count + self.claim_size <= self.concurrency.max_busy_polls

    def _claim(self) -> bool:
        """Claims some blogs and starts their polls. Returns whether another claim may find more."""
        if disk.is_full() or not claiming.anything_due(timezone.now()):
            return False
        claimed = claiming.claim(self.claim_size, self.only, self._suspect_due_by())
        self.scale = claimed.scale
        polls = [RunningPoll(blog, poll_catching_errors(blog, self.scale, self.batcher)) for blog in claimed.blogs]
        self.running += polls
        self._advance(polls)
        skipped_suspects = self.just_claimed_suspect
        self.just_claimed_suspect = any(poll.is_suspect for poll in polls)
        return claimed.more or skipped_suspects

    def _suspect_due_by(self) -> datetime | None:
        """Returns the time by which a suspect must have come due to be claimed now, or None if none may be.

        A suspect waits for the worker to be idle, though not for ever. Claims of suspects alternate with ordinary ones.
        """
        if self.just_claimed_suspect or any(poll.is_suspect for poll in self.running):
            return None
        if self.running:
            return timezone.now() - MAX_SUSPECT_WAIT
        return timezone.now()

    def _wait_for_answers(self, are_more_due: bool) -> None:
        """Waits for a server or the sandbox to answer, and a little longer, so that polls are stored together."""
        futures = [poll.waits_for for poll in self.running]
        if not any(future.done() for future in futures):
            timeout = 2 * GATHER_SECONDS if are_more_due else CLAIM_AGAIN_SECONDS
            wait(futures, timeout, FIRST_COMPLETED)
            wait(futures, GATHER_SECONDS)
        deadline = time.monotonic() + self.concurrency.gather_seconds
        while lanes.backlog() and time.monotonic() < deadline:
            time.sleep(GATHER_SECONDS)

    def _advance(self, polls: list[RunningPoll]) -> None:
        """Takes one step of as many of these polls as there is time for, and then writes what they have to write."""
        deadline = time.monotonic() + CLAIM_AGAIN_SECONDS
        finished = set()
        left_to_end = []
        for poll in polls:
            started_at = time.monotonic()
            if started_at > deadline or stopping.is_set():
                break
            try:
                poll.waits_for = advance(poll.steps)
            except StopIteration as stop:
                finished.add(poll)
                if stop.value:
                    left_to_end.append(stop.value)
            poll.seconds_used += time.monotonic() - started_at
        self.batcher.flush()
        end_polls(left_to_end, self.scale)
        self.running = [poll for poll in self.running if poll not in finished]
        self.finished_count += len(finished)


def _max_running_polls() -> int:
    """Returns as many as the system's limit on open files leaves room for."""
    max_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if max_files == resource.RLIM_INFINITY:
        return MAX_RUNNING_POLLS
    affordable = (max_files - SPARE_FILES) // FILES_PER_POLL
    return max(MIN_RUNNING_POLLS, min(MAX_RUNNING_POLLS, affordable))
