"""When to learn again: soon after many changes, later after few, and not while an import is in full flow."""

import math
import time
from contextlib import suppress
from datetime import timedelta

from aggregator.sandbox.one_off import Stopped
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import MANY, yields_to_import
from aggregator.store.changelog.recording import current_log
from aggregator.store.learning import grouping, guessing, word_usage
from aggregator.store.mirror import is_mirror
from aggregator.store.posts.mentions import LINKS
from aggregator.store.posts.reindexing import REINDEXING

# Its state: the last change `seen`, the one at which words were `counted`, whether it `has_more` to do, and when the
# last round `ended` after how many `seconds`.
JOB = "learning"
LEASE = timedelta(minutes=3)
REST, LEAST_REST = 20, 3  # times as long as the last round took: after a single change, and after many


def learn_if_due() -> None:
    if is_due():
        with job_state.exclusive(JOB, LEASE) as mine, suppress(Stopped):
            if mine:
                learn()


def learn() -> None:
    """One round. Its parts run one after another, so that they need the memory of one."""
    state, started, seen = job_state.state_of(JOB), time.time(), LINKS.seen() or 0
    # A round that fails is not tried again at once.
    job_state.remember(JOB, **state | {"ended": started, "seconds": max(state.get("seconds", 0), 10)})
    counted = state.get("counted", 0)
    if seen - counted >= word_usage.current_usage().posts.total() / 100:
        word_usage.count_again()
        counted = seen
    job_state.hold(JOB, LEASE)
    grouping.group_again()
    job_state.hold(JOB, LEASE)
    has_more = not is_mirror() and guessing.guess_again(state.get("seen", 0))  # a mirror copies upstream's categories
    now = time.time()
    job_state.remember(JOB, seen=seen, counted=counted, has_more=has_more, ended=now, seconds=now - started)


def is_due() -> bool:
    state, head = job_state.state_of(JOB), current_log().head
    waiting = head - state.get("seen", 0) + MANY * state.get("has_more", False)
    if waiting <= 0:
        return False
    if abs(time.time() - state.get("ended", 0)) < state.get("seconds", 0) * max(LEAST_REST, REST / math.sqrt(waiting)):
        return False
    linked = LINKS.seen()
    is_indexed = REINDEXING.seen() is not None and linked is not None and linked > head - MANY
    return is_indexed and not yields_to_import(state.get("seen", 0))
