"""Ending polls: each blog's health, its next due time and its log line."""

import random
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from django.utils import timezone

from aggregator.blogs.editing import amend
from aggregator.feeds.entries import Hints
from aggregator.models import Blog, Poll
from aggregator.polling import schedule
from aggregator.polling.lines import ASKED
from aggregator.polling.outages import fault_is_ours
from aggregator.polling.rhythm import Rhythm, activity_score, tier
from aggregator.rows import update_rows
from aggregator.sync.changes import Recorder

GONE_AFTER = timedelta(weeks=3)
GONE_AFTER_FAILURES = 15  # so that weeks in which we were switched off do not count
GONE_INTERVAL = timedelta(days=30)
SAFETY_POLL = 4 * 3600  # seconds between polls of a blog whose hub pushes
OUR_FAULT = " Most blogs failed at this time, so the fault is probably Blogwire's."
RELEASED = (
    *("line", "next_poll_at", "lease", "poll_again", "retry_after", "activity_score", "tier", "last_polled_at"),
    *("last_read_at", "last_error", "failures", "failing_since", "poll_number", "poll_repeats", "last_result"),
)


@dataclass(frozen=True)
class Outcome:
    result: Poll.Result
    problem: str = ""  # becomes `last_error`
    entries: list[dict[str, Any]] = field(default_factory=list)
    fresh_for: int = 0
    retry_after: int = 0
    gone: bool = False  # the server said 410
    again: bool = False  # poll once more, at once


def release(polled: list[tuple[Blog, Outcome]], scale: float, log: Recorder) -> None:
    """The blogs are locked, and their leases have been checked."""
    now = timezone.now()
    failed = [(blog, outcome.result == Poll.Result.FAILED and not outcome.gone) for blog, outcome in polled]
    ours = any(failure for _, failure in failed) and fault_is_ours(failed, now)
    lines = []
    for blog, outcome in polled:
        excused = ours and outcome.result == Poll.Result.FAILED and not outcome.gone
        if excused:
            outcome = replace(outcome, problem=outcome.problem + OUR_FAULT)
        else:
            _note_health(blog, outcome, now, log)
        _plan_next_poll(blog, outcome, now, scale, excused)
        lines.append(log_line(blog, outcome, now))
        blog.last_polled_at, blog.last_error, blog.lease, blog.poll_again = now, outcome.problem, 0, False
    update_rows([blog for blog, _ in polled], RELEASED)
    write_log(lines)


def log_line(blog: Blog, outcome: Outcome, now: datetime) -> Poll:
    """Advances the blog's ring, unless this poll only repeats the last."""
    if not outcome.entries and (outcome.result, outcome.problem) == (blog.last_result, blog.last_error):
        blog.poll_repeats += 1
    else:
        blog.poll_number, blog.poll_repeats = blog.poll_number + 1, 1
    blog.last_result = outcome.result
    return Poll(
        blog_id=blog.pk,
        slot=blog.poll_number % Poll.KEPT,
        at=now,
        result=outcome.result,
        detail=outcome.problem,
        times=blog.poll_repeats,
        entries=outcome.entries,
    )


def write_log(lines: list[Poll]) -> None:
    fields = ["at", "result", "detail", "times", "entries"]
    Poll.objects.bulk_create(lines, update_conflicts=True, unique_fields=["blog", "slot"], update_fields=fields)


def hints_of(blog: Blog, now: datetime, fresh_for: int = 0) -> Hints:
    pushed = SAFETY_POLL if blog.pushed_until and blog.pushed_until > now else 0
    return Hints(
        max(blog.hints.get("min_interval", 0), fresh_for, pushed),
        tuple(blog.hints.get("skip_hours", ())),
        tuple(blog.hints.get("skip_days", ())),
    )


def _note_health(blog: Blog, outcome: Outcome, now: datetime, log: Recorder) -> None:
    if outcome.result != Poll.Result.FAILED:
        blog.failures, blog.failing_since, blog.last_read_at = 0, None, now
        if blog.status == Blog.Status.GONE:
            amend(blog, log, status=Blog.Status.ACTIVE)
    elif not outcome.again:
        blog.failures, blog.failing_since = blog.failures + 1, blog.failing_since or now
        worn_out = blog.failures >= GONE_AFTER_FAILURES and now - blog.failing_since >= GONE_AFTER
        if blog.status == Blog.Status.ACTIVE and (outcome.gone or worn_out):
            amend(blog, log, status=Blog.Status.GONE)


def _plan_next_poll(blog: Blog, outcome: Outcome, now: datetime, scale: float, excused: bool) -> None:
    rhythm, moment, jitter = Rhythm.load(blog.rhythm), now.timestamp(), random.random()
    blog.activity_score = activity_score(rhythm, moment)
    blog.line = blog.tier = tier(blog.activity_score)
    due = schedule.next_poll(rhythm, moment, scale=scale, jitter=jitter, hints=hints_of(blog, now, outcome.fresh_for))
    if blog.status == Blog.Status.GONE:
        due = moment + GONE_INTERVAL.total_seconds()
    elif blog.failures and not excused:
        due = moment + schedule.backoff(blog.failures, jitter)
    blog.retry_after = now + timedelta(seconds=outcome.retry_after) if outcome.retry_after else None
    blog.next_poll_at = None if outcome.gone else datetime.fromtimestamp(max(due, moment + outcome.retry_after), UTC)
    if (blog.poll_again or outcome.again) and not outcome.retry_after:
        blog.line, blog.next_poll_at = ASKED, now
