"""Turns whatever goes wrong in one poll into that poll's outcome, so that the others go on."""

import logging

from aggregator.core import outbound
from aggregator.core.db.outages import DATABASE_DOWN
from aggregator.core.problem_codes import ProblemCode
from aggregator.core.steps import Steps
from aggregator.intake.ingest.batching import Batcher
from aggregator.intake.polling import one_poll
from aggregator.intake.polling.ending import FinishedPoll
from aggregator.intake.polling.outcomes import Cause, Outcome
from aggregator.models import Blog, Poll, QueueEntry
from aggregator.sandbox import lanes

logger = logging.getLogger(__name__)

KILLS_WORKERS = "A worker died or hung each time that it polled this feed, the last time with no other in hand."
OUR_FAILURE = "Blogwire could not process this feed. The fault is its own, and the cause is in its log."


def poll_catching_errors(blog: Blog, scale: float, batcher: Batcher) -> Steps[FinishedPoll | None]:
    """Polls a blog. Returns None if the poll was ended with its entries. Only a failure of the database is raised."""
    if blog.queue.lapses >= QueueEntry.LAPSES_WHEN_GUILTY:
        _log_new_problem(blog, KILLS_WORKERS, logging.ERROR)
        failure = Outcome(Poll.Result.FAILED, KILLS_WORKERS, Cause.KILLS_WORKERS, ProblemCode.UNREADABLE_FEED)
        return FinishedPoll(blog, failure, was_costly=False)

    usage = lanes.SandboxUsage(expected_costly=blog.health.is_costly or blog.status == Blog.Status.PENDING)
    underlying_error = None
    try:
        outcome = yield from one_poll.poll(blog, scale, usage, batcher)
    except outbound.FetchError as error:
        outcome = Outcome(Poll.Result.FAILED, str(error), _cause_of(error), error.code)
        underlying_error = error.__cause__
    except lanes.TooCostly as error:
        outcome = Outcome(Poll.Result.FAILED, str(error), code=ProblemCode.UNREADABLE_FEED)
    except DATABASE_DOWN:
        raise
    except Exception:
        logger.exception("A poll failed", extra={"facts": {"blog": blog.pk}})
        failure = Outcome(Poll.Result.FAILED, OUR_FAILURE, Cause.OUR_FAULT, ProblemCode.OUR_FAULT)
        return FinishedPoll(blog, failure, usage.was_costly)
    if not outcome:
        return None
    _log_new_problem(blog, outcome.problem, logging.INFO, underlying_error)
    return FinishedPoll(blog, outcome, usage.was_costly)


def _cause_of(error: outbound.FetchError) -> Cause:
    if isinstance(error, outbound.OurFault):
        return Cause.OUR_FAULT
    if isinstance(error, outbound.NoAnswer):
        return Cause.NO_ANSWER
    return Cause.FEED


def _log_new_problem(blog: Blog, problem: str, level: int, underlying_error: BaseException | None = None) -> None:
    if problem and problem != blog.health.last_error:
        logger.log(level, problem, extra={"facts": {"blog": blog.pk, "cause": str(underlying_error or "")}})
