"""Tests how slots are shared between clients, under a clock that the tests move."""

import pytest

from aggregator.core.errors import TooSoon
from api.gateway import fair_queue
from api.gateway.fair_queue import FairQueue, Requester

ANN = Requester("ann", is_rate_limited=True)
BOB = Requester("bob", is_rate_limited=True)
CAT = Requester("cat", is_rate_limited=True)
TRUSTED = Requester("trusted")


@pytest.fixture
def queue(loop):
    return FairQueue(slots=4, per_client=2, greedy_slots=1, clock=loop.time)


@pytest.fixture
def use_too_much(loop, queue):
    """Has each client hold a slot for well over the allowance, and waits out the cool-down that follows."""

    def use(*requesters):
        slots = [loop.start(queue.acquire(requester)).result() for requester in requesters]
        loop.advance(10 * fair_queue.GREEDY_ABOVE_SECONDS)
        for slot in slots:
            loop.call(queue.release, slot)
        loop.advance(fair_queue.MAX_COOL_DOWN_SECONDS)

    return use


def test_a_free_slot_goes_to_the_client_that_has_used_least(loop):
    queue = FairQueue(slots=1, per_client=1, clock=loop.time)
    seconds_of = {ANN: 0.5, BOB: 0.01}
    waiting = {loop.start(queue.acquire(requester)): requester for requester in (ANN, ANN, ANN, BOB, BOB)}
    served = []
    while waiting:
        (granted,) = [task for task in waiting if task.done()]
        requester = waiting.pop(granted)
        served.append(requester)
        loop.advance(seconds_of[requester])
        loop.call(queue.release, granted.result())
    assert served == [ANN, BOB, BOB, ANN, ANN]


def test_a_client_holds_no_more_than_its_share(loop, queue):
    requests = [loop.start(queue.acquire(requester)) for requester in (ANN, ANN, ANN, BOB)]
    assert [task.done() for task in requests] == [True, True, False, True]


def test_a_client_with_too_many_waiting_is_refused(loop, queue, monkeypatch):
    monkeypatch.setattr(fair_queue, "MAX_WAITING_PER_CLIENT", 1)
    requests = [loop.start(queue.acquire(ANN)) for _ in range(4)]
    assert not requests[2].done()
    assert isinstance(requests[3].exception(), TooSoon)


def test_greedy_clients_share_one_slot_and_hold_up_nobody_else(loop, queue, use_too_much):
    use_too_much(ANN, BOB, TRUSTED)
    greedy = [loop.start(queue.acquire(requester)) for requester in (ANN, BOB)]
    assert [task.done() for task in greedy] == [True, False]
    assert greedy[0].result().is_greedy
    others = [loop.start(queue.acquire(requester)) for requester in (CAT, TRUSTED, TRUSTED)]
    assert [task.result().is_greedy for task in others] == [False, False, False]
    loop.call(queue.release, greedy[0].result())
    assert greedy[1].result().is_greedy


def test_a_request_that_is_cancelled_gives_up_its_place(loop):
    queue = FairQueue(slots=1, per_client=1, clock=loop.time)
    running, cancelled, last = [loop.start(queue.acquire(requester)) for requester in (ANN, BOB, CAT)]
    loop.call(cancelled.cancel)
    loop.call(queue.release, running.result())
    assert last.done()


def test_a_greedy_client_cools_down_for_three_times_as_long_as_its_request_took(loop, queue, use_too_much):
    use_too_much(ANN)
    first, second = [loop.start(queue.acquire(ANN)) for _ in range(2)]
    loop.advance(0.5)
    loop.call(queue.release, first.result())
    loop.advance(1.4)
    assert not second.done()
    loop.advance(0.2)
    assert second.done()


def test_a_client_that_has_been_quiet_is_greedy_no_more(loop, queue, use_too_much):
    use_too_much(ANN)
    loop.advance(4 * fair_queue.USAGE_HALF_LIFE_SECONDS)
    assert not loop.start(queue.acquire(ANN)).result().is_greedy
