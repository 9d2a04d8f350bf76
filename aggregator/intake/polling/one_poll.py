"""Takes one poll from its request to the decision about what the response amounts to."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import platform_of
from aggregator.core.problem_codes import ProblemCode
from aggregator.core.secrecy import address_in_words
from aggregator.core.steps import Steps, result_of
from aggregator.feeds import reading
from aggregator.feeds.discovery import FeedCandidates
from aggregator.intake.fetching import downloading, finding, headers, parsing
from aggregator.intake.ingest import comparing
from aggregator.intake.ingest.batching import Batcher
from aggregator.intake.polling import accepting, future_posts, gaps, lost_feeds
from aggregator.intake.polling.outcomes import Cause, Outcome
from aggregator.models import Blog, FeedMemory, Poll, PollHealth
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.blogs.removing import merge_into
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import recording
from aggregator.store.poll_queue import claiming, leases

DEFAULT_PLATFORM_PAUSE_SECONDS = 10 * 60
MAX_PLATFORM_PAUSE_SECONDS = 6 * 3600  # a Retry-After holds in full for its own blog, but not for the whole platform
MAX_NOT_MODIFIED = 20  # some servers say 304 to anything, so after this many in a row the feed is asked for outright
MAX_GAP_TRIES = 3
CAUSES_BY_STATUS = {404: Cause.MISSING, 410: Cause.GONE}
CODES_BY_STATUS = {
    404: ProblemCode.NOT_FOUND,
    410: ProblemCode.GONE,
    **dict.fromkeys((401, 403, 406, 429, 451), ProblemCode.ACCESS_DENIED),
}


def poll(blog: Blog, scale: float, usage: SandboxUsage, batcher: Batcher) -> Steps[Outcome | None]:
    """Returns the outcome with which the poll has to be ended, or None if it was ended as its entries were stored."""
    response = yield from result_of(outbound.start(_request(blog)))
    now = timezone.now()
    future_posts.pull_back_if_sure(blog, response.headers, now)
    moved_to = response.permanent_url if response.permanent_url != blog.feed_url else ""
    fresh_for = headers.fresh_for(response.headers, now)
    if response.status == 304 and blog.health.last_read_at:
        return _not_modified(blog, moved_to, fresh_for)
    if not response.ok:
        return (yield from _recover(blog, refused(blog, response), None, scale, usage, batcher))

    validators = downloading.validators_of(response)
    # A move has to be proved by the whole feed, and new rules for reading have to reach every entry.
    may_skip_known = not moved_to and _was_read_by_these_rules(blog)
    if may_skip_known and validators["body_hash"] == blog.memory.body_hash:
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for, remember=validators)

    known_hashes = {source_hash for source_hash, _ in blog.memory.last_entries} if may_skip_known else set()
    limits = parsing.PREVIEW_LIMITS if blog.status == Blog.Status.PENDING else parsing.FULL_LIMITS
    parsed = yield from downloading.parse(response, usage, limits, known_hashes, blog.url, blog.reviewed_as_secret)
    if isinstance(parsed, parsing.Unreadable):
        if parsed.feed_candidates and blog.health.address_is_untried:
            return (yield from _follow_page(blog, parsed.feed_candidates, usage))
        if parsed.feed_candidates:
            failure = Outcome(Poll.Result.FAILED, parsed.why, Cause.MISSING, ProblemCode.NO_FEED)
        else:
            failure = Outcome(Poll.Result.FAILED, parsed.why, Cause.FEED, ProblemCode.UNREADABLE_FEED)
        return (yield from _recover(blog, failure, parsed.feed_candidates, scale, usage, batcher))

    comparison = yield from comparing.compare(blog, parsed, usage, is_redirected=bool(moved_to))
    fetched = accepting.Fetched(comparison, validators, moved_to, fresh_for)
    return (yield from _store(blog, fetched, scale, usage, batcher))


def _store(
    blog: Blog, fetched: accepting.Fetched, scale: float, usage: SandboxUsage, batcher: Batcher
) -> Steps[Outcome | None]:
    """Fills any gap between the feed and the last poll, and offers the whole to be stored."""
    comparison = fetched.comparison
    gap_problem = ""
    is_its_own_feed = blog.status == Blog.Status.ACTIVE and not comparison.verdict.doubt
    if is_its_own_feed and blog.health.last_read_at and gaps.is_gap(blog, comparison):
        comparison, gap_problem = yield from gaps.fill(blog, comparison, usage)
    has_given_up_on_gap = gap_problem == blog.health.last_error and blog.health.poll_repeats >= MAX_GAP_TRIES
    is_complete = not fetched.comparison.parsed.feed.cut_off and (not gap_problem or has_given_up_on_gap)
    fetched = replace(fetched, comparison=comparison, is_complete=is_complete, problem=gap_problem)
    return (yield from accepting.accept(blog, fetched, scale, usage, batcher))


def _recover(
    blog: Blog, failure: Outcome, page: FeedCandidates | None, scale: float, usage: SandboxUsage, batcher: Batcher
) -> Steps[Outcome | None]:
    """Goes on with the feed that the blog's site now names, if it is time to look for one. Otherwise the poll fails."""
    if not failure.has_missed_feed or failure.retry_after:
        return failure
    named = None
    if lost_feeds.is_time_to_look(blog, timezone.now(), is_gone_for_good=failure.cause == Cause.GONE):
        named = yield from lost_feeds.look(blog, page, usage)
    if not named and not blog.health.moved_to:
        return failure
    if not named:
        problem = f"{failure.problem} Another feed waits for an admin's decision."
        return replace(failure, problem=problem, code=ProblemCode.NEEDS_ADMIN)

    if not named.doubt:
        return (yield from _store(blog, named.fetched, scale, usage, batcher))
    new_url = named.fetched.moved_to
    target = address_in_words(new_url, is_withheld=not blog.public_feed_url)
    problem = f"{failure.problem} The blog's site names {target}, which {named.doubt}. An admin has to decide."
    # If the old feed comes back, reading it whole withdraws the offer.
    return replace(
        failure, problem=problem, code=ProblemCode.NEEDS_ADMIN, doubtful_move=new_url, remember=FeedMemory.NO_VALIDATORS
    )


def _was_read_by_these_rules(blog: Blog) -> bool:
    return blog.memory.reading_version == reading.READING_VERSION


def _request(blog: Blog) -> outbound.Request:
    if _was_read_by_these_rules(blog) and blog.health.not_modified < MAX_NOT_MODIFIED:
        return headers.feed_request(blog.feed_url, blog.memory.etag, blog.memory.last_modified)
    return headers.feed_request(blog.feed_url)


def _not_modified(blog: Blog, moved_to: str, fresh_for: int) -> Outcome:
    # Only the feed itself can prove that a redirect leads to the same blog, so it is asked for again, outright.
    was_conditional = blog.memory.etag or blog.memory.last_modified
    needs_whole_feed = bool(moved_to and was_conditional and blog.status != Blog.Status.HELD)
    return Outcome(
        Poll.Result.UNCHANGED,
        cause=Cause.NOT_MODIFIED,
        fresh_for=fresh_for,
        remember=FeedMemory.NO_VALIDATORS if needs_whole_feed else {},
        poll_again=needs_whole_feed,
    )


def refused(blog: Blog, response: outbound.Response) -> Outcome:
    """Returns the outcome of a response with an error status. A 429 also pauses the blog's whole platform."""
    now = timezone.now()
    retry_after = headers.retry_after(response.headers, now)
    # A redirect, or a stranger's request to join, could seek out another platform's 429 on purpose.
    if response.status == 429 and platform_of(response.url) == blog.queue.platform:
        claiming.pause_platform(blog.queue.platform, now + platform_pause(retry_after))
    cause = CAUSES_BY_STATUS.get(response.status, Cause.FEED)
    code = CODES_BY_STATUS.get(response.status, ProblemCode.SERVER_ERROR)
    return Outcome(Poll.Result.FAILED, headers.status_in_words(response.status), cause, code, retry_after=retry_after)


def platform_pause(retry_after: float | None) -> timedelta:
    """Returns how long a whole platform is left alone after a 429, given the seconds of any Retry-After."""
    return timedelta(seconds=min(retry_after or DEFAULT_PLATFORM_PAUSE_SECONDS, MAX_PLATFORM_PAUSE_SECONDS))


def _follow_page(leased: Blog, leads: FeedCandidates, usage: SandboxUsage) -> Steps[Outcome]:
    """Gives the blog the feed that its web page leads to.

    Lists, submissions and edits are taken without fetching, so a first poll may find a page in place of a feed.
    """
    try:
        found = yield from finding.try_candidates(leads, usage)
    except finding.NoFeed as error:
        return Outcome(Poll.Result.FAILED, str(error), code=ProblemCode.NO_FEED)
    with recording() as log:
        if blog := leases.lock_if_held(leased):
            owner = blog_with_feed(found.url) or blog_with_feed(found.final_url)
            if not owner or owner == blog:
                save_changes(blog, log, feed_url=found.url, url=blog.url or found.feed.site_url)
                blog.health.address_is_untried = False
                blog.health.save(update_fields=["address_is_untried"])
                return Outcome(Poll.Result.FAILED, PollHealth.FEED_IS_NEXT, poll_again=True)
            if accepting.is_newcomer(blog):
                merge_into(blog, owner, log)
    return Outcome(Poll.Result.FAILED, "This is a web page, and the feed that it leads to is another blog's here.")
