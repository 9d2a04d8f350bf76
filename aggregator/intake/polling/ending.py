"""Ends polls, by recording each blog's health, its next place in the queue and a line of its poll log."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from aggregator.core.db.bulk_rows import update_changed, update_rows
from aggregator.core.problem_codes import ProblemCode
from aggregator.intake.ingest import poll_log
from aggregator.intake.polling import next_poll
from aggregator.intake.polling.outages import fault_is_ours
from aggregator.intake.polling.outcomes import Cause, Outcome
from aggregator.models import Blog, Poll, PollHealth, QueueEntry, QueueState
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.schedule.rhythm import Rhythm, activity_score, tier
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder, recording

GONE_AFTER = timedelta(weeks=3)
GONE_AFTER_FAILURES = 15  # so that weeks in which Blogwire was switched off do not count
PROBABLY_OUR_FAULT = " Most blogs failed at this time, so the fault is probably Blogwire's."


class FinishedPoll(NamedTuple):
    blog: Blog
    outcome: Outcome
    was_costly: bool  # the feed outgrew the sandbox's quickest lane


def end_polls(polls: list[FinishedPoll], scale: float) -> None:
    """Ends polls that stored no entries, in one transaction. A poll that has lost its lease is forgotten."""
    if not polls:
        return
    with recording() as log:
        held = _with_locked_blogs(polls)
        update_changed({poll.blog.memory: poll.outcome.remember for poll in held})
        records = [record_poll(poll, scale, log) for poll in _excusing_an_outage(held)]
        update_rows([poll.blog.queue for poll in held])
        update_rows([poll.blog.health for poll in held])
        poll_log.save_records(records)


def _with_locked_blogs(polls: list[FinishedPoll]) -> list[FinishedPoll]:
    polls_by_lease = {(poll.blog.pk, poll.blog.queue.lease): poll for poll in polls}
    blogs = Blog.objects.locked().filter(pk__in=[poll.blog.pk for poll in polls])
    held = []
    for blog in blogs.defer("memory__last_entries"):
        if poll := polls_by_lease.get((blog.pk, blog.queue.lease)):
            held.append(poll._replace(blog=blog))
    return held


def _excusing_an_outage(polls: list[FinishedPoll]) -> list[FinishedPoll]:
    """Marks the polls that got no answer as our own fault, if most hosts have fallen silent together."""
    for poll in polls:
        poll.blog.health.was_silent = poll.outcome.cause == Cause.NO_ANSWER
    is_any_silent = any(poll.blog.health.was_silent for poll in polls)
    if not is_any_silent or not fault_is_ours([poll.blog for poll in polls], timezone.now()):
        return polls
    excused = []
    for poll in polls:
        outcome = poll.outcome
        if outcome.cause == Cause.NO_ANSWER:
            problem = outcome.problem + PROBABLY_OUR_FAULT
            outcome = replace(outcome, problem=problem, cause=Cause.OUR_OUTAGE, code=ProblemCode.OUR_FAULT)
        excused.append(poll._replace(outcome=outcome))
    return excused


def record_poll(poll: FinishedPoll, scale: float, log: Recorder) -> Poll:
    """Updates the locked blog's `queue` and `health`, and returns the poll's record. The caller saves all three."""
    blog, outcome, was_costly = poll
    now = timezone.now()
    _note_for_next_poll(blog, outcome, was_costly)
    if not outcome.is_our_fault:
        _count_failures(blog.health, outcome, now)
        _revive_or_give_up(blog, outcome, now, log)
    _requeue(blog, outcome, now, scale)
    record = poll_log.next_record(blog.health, outcome.result, outcome.problem, outcome.notes, now)
    record.detail_code = outcome.code if outcome.problem else ""
    blog.health.last_polled_at = now
    blog.health.last_error = outcome.problem
    blog.health.last_error_code = record.detail_code
    return record


def _note_for_next_poll(blog: Blog, outcome: Outcome, was_costly: bool) -> None:
    health = blog.health
    # A feed that has killed workers stays a suspect, so that one more death is enough to convict it again.
    blog.queue.lapses = QueueEntry.LAPSES_WHEN_SUSPECTED if outcome.cause == Cause.KILLS_WORKERS else 0
    health.was_silent = outcome.cause in (Cause.NO_ANSWER, Cause.OUR_OUTAGE)
    health.moved_to = outcome.doubtful_move or health.moved_to
    if outcome.has_failed:
        health.is_costly = health.is_costly or was_costly
    elif outcome.cause == Cause.NOT_MODIFIED:
        health.not_modified += 1
    else:
        is_first_import = not health.last_read_at  # its cost says nothing about that of later polls
        health.is_costly = was_costly and not is_first_import
        health.not_modified = 0
        health.address_is_untried = False


def _count_failures(health: PollHealth, outcome: Outcome, now: datetime) -> None:
    health.misses = health.misses + 1 if outcome.has_missed_feed else 0
    if not outcome.has_failed:
        health.failures = 0
        health.failing_since = None
        health.last_read_at = now
    elif not outcome.poll_again:
        health.failures += 1
        health.failing_since = health.failing_since or now


def _revive_or_give_up(blog: Blog, outcome: Outcome, now: datetime, log: Recorder) -> None:
    leads_to_a_feed = outcome.doubtful_move and not outcome.has_missed_feed  # whoever's feed it is
    if leads_to_a_feed or not outcome.has_failed:
        event = Event.REVIVE
    elif not outcome.poll_again and (outcome.cause == Cause.GONE or _has_failed_for_weeks(blog.health, now)):
        event = Event.GIVE_UP
    else:
        return
    if can_happen(event, blog):
        apply_event(blog, event, log)


def _has_failed_for_weeks(health: PollHealth, now: datetime) -> bool:
    failing_for = now - (health.failing_since or now)
    return health.failures >= GONE_AFTER_FAILURES and failing_for >= GONE_AFTER


def _requeue(blog: Blog, outcome: Outcome, now: datetime, scale: float) -> None:
    queue = blog.queue
    rhythm = Rhythm.load(blog.memory.rhythm)
    queue.activity_score = activity_score(rhythm, now.timestamp())
    queue.tier = tier(queue.activity_score)
    queue.retry_after = now + timedelta(seconds=outcome.retry_after) if outcome.retry_after else None
    if (queue.poll_again or outcome.poll_again) and not outcome.retry_after:
        queue.state = QueueState.REQUESTED
        queue.due_at = now
    elif outcome.cause == Cause.GONE:
        queue.state = QueueState.SCHEDULED
        queue.due_at = None
    else:
        failures = 0 if outcome.is_our_fault else blog.health.failures
        due_at = next_poll.due_at(blog, rhythm, now, scale=scale, failures=failures, fresh_for=outcome.fresh_for)
        queue.state = QueueState.SCHEDULED
        queue.due_at = max(due_at, queue.retry_after or now)
    queue.lease = 0
    queue.poll_again = False
