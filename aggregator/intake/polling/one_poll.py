"""One poll, from its request to what the response amounts to."""

from datetime import timedelta

from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import platform_of
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.hashing import hash64_of_file
from aggregator.core.steps import Steps, result_of
from aggregator.feeds import reading
from aggregator.feeds.discovery import Leads
from aggregator.intake.fetching import downloading, finding, headers, parsing
from aggregator.intake.ingest import comparing
from aggregator.intake.ingest.together import Together
from aggregator.intake.polling import accepting, future_posts, gaps
from aggregator.intake.polling.ending import Outcome
from aggregator.models import Blog, FeedMemory, Poll
from aggregator.sandbox.lanes import SandboxUsage
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.blogs.removing import merge_into
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import recording
from aggregator.store.poll_queue import claiming, leases

USUAL_REST = 10 * 60
LONGEST_REST = 6 * 3600  # one blog's Retry-After holds for that blog in full, but not for its whole platform
MOST_NOT_MODIFIED = 20  # in a row, before the feed is asked for outright: some servers say 304 to anything
GAP_TRIES = 3


def poll(blog: Blog, scale: float, cost: SandboxUsage, together: Together) -> Steps[Outcome | None]:
    """None where the poll is already over, as it ends in the transaction that stores its entries."""
    response = yield from result_of(outbound.start(_request(blog)))
    now = timezone.now()
    future_posts.pull_back_if_sure(blog, response.headers, now)
    moved_to = response.permanent_url if response.permanent_url != blog.feed_url else ""
    fresh_for = headers.fresh_for(response.headers, now)
    if response.status == 304 and blog.health.last_read_at:
        return _not_modified(blog, moved_to, fresh_for)
    if not response.ok:
        return refused(blog, response)

    validators = {**headers.validators(response.headers), "body_hash": hash64_of_file(response.file)}
    # A move has to be proved by the whole feed, and new rules for reading have to reach every entry.
    may_skip_known = not moved_to and _was_read_by_these_rules(blog)
    if may_skip_known and validators["body_hash"] == blog.memory.body_hash:
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for, remember=validators)

    known = {source_hash for source_hash, _ in blog.memory.last_entries} if may_skip_known else set()
    limits = parsing.PREVIEW if blog.status == Blog.Status.PENDING else parsing.WHOLE
    parsed = yield from downloading.parse(response, cost, limits, known, blog.url, blog.reviewed_as_secret)
    if isinstance(parsed, parsing.Unreadable):
        if parsed.leads and blog.health.address_is_untried:
            return (yield from _follow_page(blog, parsed.leads, cost))
        return Outcome(Poll.Result.FAILED, parsed.why)

    comparison = yield from comparing.compare(blog, parsed, cost, is_redirected=bool(moved_to))
    gap_problem = ""
    is_its_own = blog.status == Blog.Status.ACTIVE and not comparison.verdict.doubt
    if is_its_own and blog.health.last_read_at and gaps.is_gap(blog, comparison):
        comparison, gap_problem = yield from gaps.fill(blog, comparison, cost)
    has_given_up = gap_problem == blog.health.last_error and blog.health.poll_repeats >= GAP_TRIES
    is_complete = not parsed.feed.cut_off and (not gap_problem or has_given_up)
    fetched = accepting.Fetched(comparison, validators, is_complete, moved_to, fresh_for, gap_problem)
    return (yield from accepting.accept(blog, fetched, scale, cost, together))


def _was_read_by_these_rules(blog: Blog) -> bool:
    return blog.memory.reading_version == reading.VERSION


def _request(blog: Blog) -> outbound.Request:
    if _was_read_by_these_rules(blog) and blog.health.not_modified < MOST_NOT_MODIFIED:
        return headers.feed_request(blog.feed_url, blog.memory.etag, blog.memory.last_modified)
    return headers.feed_request(blog.feed_url)


def _not_modified(blog: Blog, moved_to: str, fresh_for: int) -> Outcome:
    """Only the feed itself can prove that a redirect's target is the same one, so it is asked for again, outright."""
    was_conditional = blog.memory.etag or blog.memory.last_modified
    again = bool(moved_to and was_conditional and blog.status != Blog.Status.HELD)
    remember = FeedMemory.NO_VALIDATORS if again else {}
    return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for, remember=remember, again=again, not_modified=True)


def refused(blog: Blog, response: outbound.Response) -> Outcome:
    now = timezone.now()
    wait = headers.retry_after(response.headers, now)
    # A redirect, or a stranger's request to join, could seek out a 429 on purpose.
    if response.status == 429 and platform_of(response.url) == blog.queue.platform:
        claiming.rest(blog.queue.platform, now + timedelta(seconds=min(wait or USUAL_REST, LONGEST_REST)))
    problem = headers.status_in_words(response.status)
    return Outcome(Poll.Result.FAILED, problem, retry_after=wait, gone=response.status == 410)


def _follow_page(leased: Blog, leads: Leads, cost: SandboxUsage) -> Steps[Outcome]:
    """Lists, submissions and edits are taken without fetching, so a first poll may find a page in place of a feed."""
    try:
        found = yield from finding.follow_leads(leads, cost)
    except finding.NoFeed as error:
        return Outcome(Poll.Result.FAILED, str(error))
    with recording() as log:
        if blog := leases.lock_if_held(leased):
            owner = blog_with_feed(found.url) or blog_with_feed(found.final_url)
            if not owner or owner == blog:
                save_changes(blog, log, feed_url=found.url, url=blog.url or found.feed.site_url)
                save_fields(blog.health, address_is_untried=False)
                return Outcome(Poll.Result.FAILED, "This is a web page. The feed that it leads to is next.", again=True)
            if accepting.is_newcomer(blog):
                merge_into(blog, owner, log)
    return Outcome(Poll.Result.FAILED, "This is a web page, and the feed that it leads to is another blog's here.")
