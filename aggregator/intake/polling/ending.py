"""Ending polls: each blog's health, its place in the queue and its poll log."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields, update_rows
from aggregator.core.db.prepared import prepared
from aggregator.intake.ingest import poll_log
from aggregator.intake.polling import next_poll
from aggregator.intake.polling.outages import fault_is_ours
from aggregator.models import Blog, Poll, PollHealth, QueueEntry, QueueState
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.schedule.rhythm import Rhythm, activity_score, tier
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder, recording

GONE_AFTER = timedelta(weeks=3)
GONE_AFTER_FAILURES = 15  # so that weeks in which we were switched off do not count
OUR_FAULT = " Most blogs failed at this time, so the fault is probably Blogwire's."


@dataclass(frozen=True)
class Outcome:
    result: Poll.Result
    problem: str = ""  # becomes `last_error`
    notes: list[dict[str, Any]] = field(default_factory=list)  # for the poll log
    remember: Mapping[str, Any] = field(default_factory=dict)  # fields of `FeedMemory`
    doubtful_move: str = ""  # the target of a redirect that an admin has to judge
    fresh_for: int = 0
    retry_after: int = 0
    gone: bool = False  # the server said 410
    again: bool = False  # poll once more, at once
    not_modified: bool = False  # the server said 304
    unanswered: bool = False  # no server said anything
    ours: bool = False  # the failure is certainly not the blog's
    costly: bool = False  # it outgrew the sandbox's quick lane
    killed: bool = False  # it was found to bring workers down


def end_polls(polled: list[tuple[Blog, Outcome]], scale: float) -> None:
    """In one transaction, for those that still hold the lease under which they were claimed."""
    if not polled:
        return
    outcomes = {(blog.pk, blog.queue.lease): outcome for blog, outcome in polled}
    with recording() as log:
        blogs = _locked([blog.pk for blog, _ in polled])
        held = [(blog, outcome) for blog in blogs if (outcome := outcomes.get((blog.pk, blog.queue.lease)))]
        end_locked_polls(held, scale, log)


@prepared
def _locked(blog_ids: list[int]) -> QuerySet[Blog]:
    return Blog.objects.locked().filter(pk__in=blog_ids).defer("memory__last_entries")


def end_locked_polls(polled: list[tuple[Blog, Outcome]], scale: float, log: Recorder) -> None:
    now = timezone.now()
    for blog, outcome in polled:
        _note_for_next_poll(blog, outcome)
    is_outage = any(outcome.unanswered for _, outcome in polled) and fault_is_ours([blog for blog, _ in polled], now)
    records = []
    for blog, outcome in polled:
        if is_outage and outcome.unanswered:
            outcome = replace(outcome, problem=outcome.problem + OUR_FAULT, ours=True)
        if not outcome.ours:
            _note_health(blog, outcome, now, log)
        _requeue(blog, outcome, now, scale)
        records.append(poll_log.next_record(blog.health, outcome.result, outcome.problem, outcome.notes, now))
        blog.health.last_polled_at, blog.health.last_error = now, outcome.problem
    update_rows([blog.queue for blog, _ in polled])
    update_rows([blog.health for blog, _ in polled])
    poll_log.save_records(records)


def _note_for_next_poll(blog: Blog, outcome: Outcome) -> None:
    health = blog.health
    save_fields(blog.memory, **outcome.remember)
    blog.queue.lapses = QueueEntry.SUSPECTED if outcome.killed else 0
    health.was_silent = outcome.unanswered
    health.moved_to = outcome.doubtful_move or health.moved_to
    if outcome.result == Poll.Result.FAILED:
        health.is_costly |= outcome.costly
    elif outcome.not_modified:
        health.not_modified += 1
    else:
        health.is_costly = outcome.costly and bool(health.last_read_at)  # a first import says nothing of later polls
        health.not_modified, health.address_is_untried = 0, False


def _note_health(blog: Blog, outcome: Outcome, now: datetime, log: Recorder) -> None:
    health, has_failed = blog.health, outcome.result == Poll.Result.FAILED
    if not has_failed:
        health.failures, health.failing_since, health.last_read_at = 0, None, now
    elif not outcome.again:
        health.failures, health.failing_since = health.failures + 1, health.failing_since or now
    if not has_failed or outcome.doubtful_move:  # a feed was found, whoever's it is
        if can_happen(Event.REVIVE, blog):
            apply_event(blog, Event.REVIVE, log)
    elif (outcome.gone or _is_worn_out(health, now)) and not outcome.again and can_happen(Event.GIVE_UP, blog):
        apply_event(blog, Event.GIVE_UP, log)


def _is_worn_out(health: PollHealth, now: datetime) -> bool:
    return health.failures >= GONE_AFTER_FAILURES and now - (health.failing_since or now) >= GONE_AFTER


def _requeue(blog: Blog, outcome: Outcome, now: datetime, scale: float) -> None:
    entry, rhythm = blog.queue, Rhythm.load(blog.memory.rhythm)
    entry.activity_score = activity_score(rhythm, now.timestamp())
    entry.tier = tier(entry.activity_score)
    entry.retry_after = now + timedelta(seconds=outcome.retry_after) if outcome.retry_after else None
    if (entry.poll_again or outcome.again) and not outcome.retry_after:
        entry.state, entry.due_at = QueueState.REQUESTED, now
    elif outcome.gone:
        entry.state, entry.due_at = QueueState.SCHEDULED, None
    else:
        failures = 0 if outcome.ours else blog.health.failures
        due_at = next_poll.due_at(blog, rhythm, now, scale=scale, failures=failures, fresh_for=outcome.fresh_for)
        entry.state, entry.due_at = QueueState.SCHEDULED, max(due_at, entry.retry_after or now)
    entry.lease, entry.poll_again = 0, False
