"""Ending polls: each blog's health, its next due time and its log line."""

import random
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

from django.utils import timezone

from aggregator.blogs.editing import save_changes
from aggregator.changelog.recording import Recorder, recording
from aggregator.core.bulk_rows import update_rows
from aggregator.feeds.results import Hints
from aggregator.models import Blog, Poll
from aggregator.poll_queue.requesting import ASKED, SUSPECTED
from aggregator.polling.outages import fault_is_ours
from aggregator.schedule import timing
from aggregator.schedule.rhythm import Rhythm, activity_score, tier

GONE_AFTER = timedelta(weeks=3)
GONE_AFTER_FAILURES = 15  # so that weeks in which we were switched off do not count
GONE_INTERVAL = timedelta(days=30)
SAFETY_POLL = 4 * 3600  # seconds between polls of a blog whose hub pushes
DISPROVED_HINT = 3400  # seconds: an hour, less the most that the schedule adds
OUR_FAULT = " Most blogs failed at this time, so the fault is probably Blogwire's."
RELEASED = (
    *("line", "next_poll_at", "lease", "poll_again", "retry_after", "activity_score", "tier", "last_polled_at"),
    *("last_read_at", "last_error", "failures", "failing_since", "poll_number", "poll_repeats", "last_result"),
    *("was_silent", "is_costly", "lapses", "not_modified", "address_is_untried"),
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
    not_modified: bool = False  # the server said 304
    unanswered: bool = False  # no server said anything
    ours: bool = False  # the failure is certainly not the blog's
    costly: bool = False  # it outgrew the sandbox's quick lane
    killed: bool = False  # it was found to bring workers down


def release_leased(polled: list[tuple[Blog, Outcome]], scale: float) -> None:
    """Ends the polls of those that still hold the lease under which they were claimed."""
    if not polled:
        return
    outcomes = {(blog.pk, blog.lease): outcome for blog, outcome in polled}
    with recording() as log:
        blogs = Blog.objects.select_for_update().filter(pk__in=[blog.pk for blog, _ in polled])
        held = [blog for blog in blogs.defer("last_entries").order_by("pk") if (blog.pk, blog.lease) in outcomes]
        release([(blog, outcomes[blog.pk, blog.lease]) for blog in held], scale, log)


def release(polled: list[tuple[Blog, Outcome]], scale: float, log: Recorder) -> None:
    """The blogs are locked, and their leases have been checked."""
    now = timezone.now()
    for blog, outcome in polled:
        _note_manners(blog, outcome)
    outage = any(outcome.unanswered for _, outcome in polled) and fault_is_ours([blog for blog, _ in polled], now)
    lines = []
    for blog, outcome in polled:
        if outage and outcome.unanswered:
            outcome = replace(outcome, problem=outcome.problem + OUR_FAULT, ours=True)
        if not outcome.ours:
            _note_health(blog, outcome, now, log)
        _plan_next_poll(blog, outcome, now, scale)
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
    asked = max(blog.hints.get("min_interval", 0), fresh_for)
    return Hints(
        max(DISPROVED_HINT if asked > DISPROVED_HINT and _posts_within(blog, asked) else asked, pushed),
        tuple(blog.hints.get("skip_hours", ())),
        tuple(blog.hints.get("skip_days", ())),
    )


def _posts_within(blog: Blog, seconds: int) -> bool:
    """Whether two of its posts came that close together, or one came while we were waiting as it had asked."""
    posts = blog.rhythm.get("posts", ())
    has_posted = bool(posts) and posts[-1] >= int(blog.added_at.timestamp())
    return has_posted or any(after - before < seconds for before, after in pairwise(posts))


def _note_manners(blog: Blog, outcome: Outcome) -> None:
    """What the next poll has to allow for."""
    blog.was_silent, blog.lapses = outcome.unanswered, SUSPECTED if outcome.killed else 0
    if outcome.result == Poll.Result.FAILED:
        blog.is_costly |= outcome.costly
    elif outcome.not_modified:
        blog.not_modified += 1
    else:
        blog.is_costly = outcome.costly and bool(blog.last_read_at)  # a first import says nothing of later polls
        blog.not_modified, blog.address_is_untried = 0, False


def _note_health(blog: Blog, outcome: Outcome, now: datetime, log: Recorder) -> None:
    if outcome.result != Poll.Result.FAILED:
        blog.failures, blog.failing_since, blog.last_read_at = 0, None, now
        if blog.status == Blog.Status.GONE:
            save_changes(blog, log, status=Blog.Status.ACTIVE)
    elif not outcome.again:
        blog.failures, blog.failing_since = blog.failures + 1, blog.failing_since or now
        worn_out = blog.failures >= GONE_AFTER_FAILURES and now - blog.failing_since >= GONE_AFTER
        if blog.status == Blog.Status.ACTIVE and (outcome.gone or worn_out):
            save_changes(blog, log, status=Blog.Status.GONE)


def _plan_next_poll(blog: Blog, outcome: Outcome, now: datetime, scale: float) -> None:
    rhythm, moment, jitter = Rhythm.load(blog.rhythm), now.timestamp(), random.random()
    blog.activity_score = activity_score(rhythm, moment)
    blog.line = blog.tier = tier(blog.activity_score)
    due = timing.next_poll(rhythm, moment, scale=scale, jitter=jitter, hints=hints_of(blog, now, outcome.fresh_for))
    if blog.status == Blog.Status.GONE:
        due = moment + GONE_INTERVAL.total_seconds()
    elif blog.failures and not outcome.ours:
        due = moment + timing.backoff(blog.failures, jitter)
    blog.retry_after = now + timedelta(seconds=outcome.retry_after) if outcome.retry_after else None
    blog.next_poll_at = None if outcome.gone else datetime.fromtimestamp(max(due, moment + outcome.retry_after), UTC)
    if (blog.poll_again or outcome.again) and not outcome.retry_after:
        blog.line, blog.next_poll_at = ASKED, now
