"""Runs rounds of learning: soon after many changes, later after few, and not while an import is in full flow."""

import math
import time
from contextlib import suppress
from datetime import timedelta

from aggregator.sandbox.one_off import Stopped
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import IMPORT_CHANGES, should_wait_for_import
from aggregator.store.changelog.recording import current_log
from aggregator.store.learning import grouping, guessing, word_usage
from aggregator.store.mirror import is_mirror
from aggregator.store.posts.mentions import LINKS
from aggregator.store.posts.reindexing import REINDEXING

# The job's state has these keys:
#   seen      the number of the last change that a round has dealt with
#   counted   the number of the change at which the words were last counted
#   has_more  whether older posts are still waiting to be categorised
#   ended     when the last round ended, as a timestamp
#   seconds   how long the last round took
JOB = "learning"
LEASE = timedelta(minutes=3)
# The rest after a round is a multiple of the time that it took: the largest if one change is waiting, and less if more.
MAX_REST_MULTIPLE = 20
MIN_REST_MULTIPLE = 3
FAILED_ROUND_SECONDS = 10  # A round that fails is taken to have lasted at least this long.
POSTS_PER_CHANGE_TO_RECOUNT = 100  # Words are counted again after one change for every so many posts that were counted.


def learn_if_due() -> None:
    if is_due():
        with job_state.exclusive(JOB, LEASE) as has_lease, suppress(Stopped):
            if has_lease:
                learn()


def learn() -> None:
    """Runs one round. Its parts run one after another, so that they need only the memory of one."""
    state = job_state.state_of(JOB)
    started = time.time()
    seen = LINKS.seen() or 0
    # This state stands if the round fails, so that it is not tried again at once.
    if_failed = {"ended": started, "seconds": max(state.get("seconds", 0), FAILED_ROUND_SECONDS)}
    job_state.save_state(JOB, **(state | if_failed))

    counted = state.get("counted", 0)
    if seen - counted >= word_usage.current_usage().posts.total() / POSTS_PER_CHANGE_TO_RECOUNT:
        word_usage.count_again()
        counted = seen
    job_state.set_lease(JOB, LEASE)
    grouping.group_again()
    job_state.set_lease(JOB, LEASE)
    has_more = False
    if not is_mirror():  # A mirror copies its upstream's categories.
        has_more = guessing.guess_again(state.get("seen", 0))
    now = time.time()
    job_state.save_state(JOB, seen=seen, counted=counted, has_more=has_more, ended=now, seconds=now - started)


def is_due() -> bool:
    """Says whether there are changes to learn from, the job has rested, and the posts are ready to be read."""
    state = job_state.state_of(JOB)
    head = current_log().head
    seen = state.get("seen", 0)
    waiting_changes = head - seen
    if state.get("has_more"):
        waiting_changes += IMPORT_CHANGES
    if waiting_changes <= 0:
        return False

    rest_multiple = max(MIN_REST_MULTIPLE, MAX_REST_MULTIPLE / math.sqrt(waiting_changes))
    seconds_rested = abs(time.time() - state.get("ended", 0))  # The clock may have been set back.
    if seconds_rested < state.get("seconds", 0) * rest_multiple:
        return False

    links_seen = LINKS.seen()
    are_links_read = links_seen is not None and links_seen > head - IMPORT_CHANGES
    are_words_indexed = REINDEXING.seen() is not None
    return are_links_read and are_words_indexed and not should_wait_for_import(seen)
