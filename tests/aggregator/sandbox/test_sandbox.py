import math
import operator
import signal
import subprocess
import sys
import time
from concurrent.futures import wait

import pytest

from aggregator.core.processes import start_module_ignoring_ctrl_c
from aggregator.core.steps import run, run_together
from aggregator.sandbox import lanes
from aggregator.sandbox.lanes import Crash, LaneLimit, SandboxUsage, TooCostly, call
from tests.support import hostile


@pytest.fixture(autouse=True)
def small_budgets(monkeypatch):
    monkeypatch.setattr(lanes, "LIMITS", (LaneLimit(0.1, 20), LaneLimit(0.8, 60)))
    monkeypatch.setattr(lanes, "QUICK_LANE_IDLE_SECONDS", 1)
    lanes._lanes.cache_clear()
    yield
    lanes._lanes.cache_clear()


def test_a_call_that_outgrows_the_quick_lane_is_finished_in_the_next():
    cheap = SandboxUsage()
    costly = SandboxUsage()
    assert run(call(cheap, hostile.spin, 0)) == 0
    assert run(call(costly, hostile.spin, 0.2)) == 0.2
    assert not cheap.was_costly
    assert costly.was_costly
    with pytest.raises(TooCostly):
        run(call(SandboxUsage(may_be_costly=False), hostile.spin, 0.2))


@pytest.mark.parametrize(
    "work",
    [
        (hostile.spin, 60),
        (math.factorial, 10**8),
        (hostile.die,),
        pytest.param((hostile.hoard, 100), marks=pytest.mark.skipif(sys.platform != "linux", reason="Linux's limit")),
    ],
    ids=["Python", "C", "a crash", "memory"],
)
def test_a_call_beyond_every_budget_fails_alone(work):
    with pytest.raises(TooCostly, match=r"0\.8 seconds of CPU time and 60 MB"):
        run(call(SandboxUsage(), *work))
    assert run(call(SandboxUsage(), hostile.hoard, 10)) == 10_000_000


def test_a_call_that_hangs_without_computing_is_ended():
    with pytest.raises(TooCostly):
        run(call(SandboxUsage(may_be_costly=False), time.sleep, 60))


def test_a_cheap_call_does_not_wait_for_costly_ones():
    finished = []

    def note(seconds):
        result = yield from call(SandboxUsage(), hostile.spin, seconds)
        finished.append(result)

    run_together(map(note, [0.6, 0.6, 0.6, 0]), 4)
    assert finished.index(0) < 2


def test_an_exception_comes_back_with_its_traceback():
    with pytest.raises(Crash, match="ZeroDivisionError"):
        run(call(SandboxUsage(), operator.truediv, 1, 0))


def test_an_abandoned_call_leaves_its_lane_working():
    for seconds in (0.05, 0.3):
        steps = call(SandboxUsage(), hostile.spin, seconds)
        wait([next(steps)], 0.02)
        steps.close()
    assert run(call(SandboxUsage(), hostile.spin, 0.2)) == 0.2


def test_ctrl_c_does_not_reach_a_helper_even_as_it_starts():
    with start_module_ignoring_ctrl_c("this", [], {}, stdout=subprocess.DEVNULL) as helper:
        helper.send_signal(signal.SIGINT)
    assert helper.returncode == 0
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, ())
