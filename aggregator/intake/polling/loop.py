"""The polling loop: it claims blogs, and takes each poll a step further whenever what it waits for has come."""

import faulthandler
import logging
import resource
import sys
import time
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from aggregator.core import disk, outbound
from aggregator.core.db.prepared import exists
from aggregator.core.steps import Steps, give_way
from aggregator.core.stopping import stopping
from aggregator.intake.ingest.together import Together
from aggregator.intake.polling import one_poll
from aggregator.intake.polling.ending import Outcome, end_polls
from aggregator.models import Blog, Poll, QueueEntry, QueueState
from aggregator.sandbox import lanes
from aggregator.store.poll_queue import claiming, leases

logger = logging.getLogger(__name__)

BATCHES = 3  # in which the backlog is claimed
MOST_IN_FLIGHT = 320
FILES_EACH, FILES_SPARE = 3, 100  # open files: a poll's two sockets and its answer, and all else
ANSWERS_SOON = 0.2  # seconds
LOOK_AGAIN = 0.25  # seconds between claims while only slow hosts are in flight
GATHER = 0.02  # seconds to wait after one answer for others to store with it
ALONE = 2  # seconds for which a suspect has the worker to itself
SUSPECT_WAITS = timedelta(minutes=1)
HUNG = 120  # seconds in one step, after which the process ends, for its supervisor to start again
KILLER = "A worker died or hung each time that it polled this feed, the last time with no other in hand."
OUR_FAILURE = "Blogwire could not process this feed. The fault is its own, and the cause is in its log."

_unreturned: list[Blog] = []  # whose leases the database would not take back


class Load(NamedTuple):
    """How much is done at once. More is cheaper, and keeps a newly due blog or another writer waiting for longer."""

    backlog: int  # polls that need the CPU, or soon may
    gathering: float  # seconds for which a busy sandbox's answers are left to add up
    parts: int  # the size of a transaction that stores several polls


PROMPT, BULK = Load(96, 0.15, 1), Load(2 * MOST_IN_FLIGHT, 0.5, 4)


@dataclass(eq=False)
class Flight:
    blog: Blog
    steps: Steps[Outcome | None]
    waits_for: Future[Any] = field(default_factory=give_way)
    started: float = field(default_factory=time.monotonic)
    spent: float = 0  # seconds of the loop's time

    @property
    def is_suspect(self) -> bool:
        return self.blog.queue.lapses == QueueEntry.SUSPECTED


def has_work() -> bool:
    """Also while any blog is leased, since a worker may have a lease to hand back."""
    return claiming.anything_due(timezone.now()) or exists(QueueEntry, state=QueueState.LEASED)


def poll_due(only: Collection[int] | None = None, load: Load = PROMPT) -> int:
    """Polls until nothing is due or in flight, and returns how many polls it finished."""
    _hand_back([], failed=True)
    loop = Loop(only, load)
    try:
        loop.run()
    finally:
        faulthandler.cancel_dump_traceback_later()
        for flight in loop.flights:
            flight.steps.close()
        _hand_back([flight.blog for flight in loop.flights], failed=not stopping.is_set())
    return loop.finished


def _hand_back(blogs: list[Blog], failed: bool) -> None:
    """A lease that lapsed would count against its blog."""
    _unreturned.extend(blogs)
    if _unreturned:
        leases.hand_back(_unreturned, after_failure=failed)
        _unreturned.clear()


class Loop:
    def __init__(self, only: Collection[int] | None, load: Load) -> None:
        self.only, self.load, self.capacity = only, load, _capacity()
        self.batch = min(load.backlog // BATCHES, self.capacity // 3)
        self.flights: list[Flight] = []
        self.together = Together(load.parts)
        self.finished = 0
        self.scale = 0.0
        self.renewed_at = -float("inf")
        self.took_suspect = False

    def run(self) -> None:
        while not stopping.is_set():
            self._renew()
            more = True
            while more and self._has_room() and not stopping.is_set():
                more = self._claim()
            if not self.flights:
                return
            futures = [flight.waits_for for flight in self.flights]
            if not any(future.done() for future in futures):
                wait(futures, 2 * GATHER if more else LOOK_AGAIN, FIRST_COMPLETED)
                wait(futures, GATHER)
            until = time.monotonic() + self.load.gathering
            while lanes.backlog() and time.monotonic() < until:
                time.sleep(GATHER)
            self._advance()

    def _renew(self) -> None:
        if time.monotonic() > self.renewed_at + leases.LEASE.total_seconds() / 4:
            self.renewed_at = time.monotonic()
            faulthandler.dump_traceback_later(HUNG, exit=True, file=sys.__stderr__ or 2)
            leases.renew([flight.blog for flight in self.flights])

    def _has_room(self) -> bool:
        now = time.monotonic()
        if any(flight.is_suspect and now < flight.started + ALONE for flight in self.flights):
            return False
        pressing = sum(flight.waits_for.done() or now < flight.started + ANSWERS_SOON for flight in self.flights)
        backlog = pressing + lanes.backlog() if self.flights else 0
        return len(self.flights) + self.batch <= self.capacity and backlog + self.batch <= self.load.backlog

    def _claim(self) -> bool:
        """Says whether another claim may find more."""
        if disk.is_full() or not claiming.anything_due(timezone.now()):
            return False
        # A suspect waits for the worker to be idle, though not for ever, and takes turns with ordinary claims.
        suspect_due_by = None
        if not self.took_suspect and not any(flight.is_suspect for flight in self.flights):
            suspect_due_by = timezone.now() - (SUSPECT_WAITS if self.flights else timedelta(0))
        claim = claiming.claim(self.batch, self.only, suspect_due_by)
        flights = [Flight(blog, _guarded(blog, claim.scale, self.together)) for blog in claim.blogs]
        self.flights += flights
        self._step(flights)
        more = claim.more or self.took_suspect
        self.scale, self.took_suspect = claim.scale, any(flight.is_suspect for flight in flights)
        return more

    def _advance(self) -> None:
        """Polls that have taken the least of the loop's time go first."""
        ready = [flight for flight in self.flights if flight.waits_for.done()]
        self._step(sorted(ready, key=lambda flight: flight.spent // 0.1))

    def _step(self, flights: list[Flight]) -> None:
        """As many as there is time for. Those that end with nothing to store end together."""
        plain: list[tuple[Blog, Outcome]] = []
        ended, until = set(), time.monotonic() + LOOK_AGAIN
        for flight in flights:
            if (started := time.monotonic()) > until or stopping.is_set():
                break
            try:
                flight.waits_for = next(flight.steps)
            except StopIteration as end:
                ended.add(flight)
                if end.value:
                    plain.append((flight.blog, end.value))
            flight.spent += time.monotonic() - started
        self.together.store()
        end_polls(plain, self.scale)
        self.flights = [flight for flight in self.flights if flight not in ended]
        self.finished += len(ended)


def _capacity() -> int:
    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if files == resource.RLIM_INFINITY:
        return MOST_IN_FLIGHT
    return max(min(MOST_IN_FLIGHT, (files - FILES_SPARE) // FILES_EACH), 4)


def _guarded(blog: Blog, scale: float, together: Together) -> Steps[Outcome | None]:
    """Whatever goes wrong in one poll ends that poll alone, unless it is the database."""
    cause: BaseException | None = None
    cost = lanes.SandboxUsage(expected_costly=blog.health.is_costly or blog.status == Blog.Status.PENDING)
    try:
        if blog.queue.lapses >= QueueEntry.GUILTY:
            outcome: Outcome | None = Outcome(Poll.Result.FAILED, KILLER, killed=True)
        else:
            outcome = yield from one_poll.poll(blog, scale, cost, together)
    except outbound.FetchError as error:
        ours, unanswered = isinstance(error, outbound.OurFault), isinstance(error, outbound.NoAnswer)
        outcome, cause = Outcome(Poll.Result.FAILED, str(error), ours=ours, unanswered=unanswered), error.__cause__
    except lanes.TooCostly as error:
        outcome = Outcome(Poll.Result.FAILED, str(error))
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("A poll failed", extra={"facts": {"blog": blog.pk}})
        return Outcome(Poll.Result.FAILED, OUR_FAILURE, ours=True, costly=cost.was_costly)
    if not outcome:
        return None
    if outcome.problem not in ("", blog.health.last_error):
        facts = {"blog": blog.pk, "cause": str(cause or "")}
        logger.log(logging.ERROR if outcome.killed else logging.INFO, outcome.problem, extra={"facts": facts})
    return replace(outcome, costly=cost.was_costly)
