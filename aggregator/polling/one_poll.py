"""One poll, from its request to what the answer amounts to."""

from datetime import timedelta
from hashlib import blake2b, file_digest

from django.utils import timezone

from aggregator.blogs.editing import blog_with_feed, merge_into, save_changes
from aggregator.changelog.recording import recording
from aggregator.core import outbound
from aggregator.core.addresses import platform_of
from aggregator.core.steps import Steps, result_of
from aggregator.feeds.discovery import Leads
from aggregator.fetching import downloading, finding, headers, parsing
from aggregator.ingest import comparing
from aggregator.ingest.storing import Document, store
from aggregator.models import Blog, Poll
from aggregator.operations import clock
from aggregator.poll_queue import claiming
from aggregator.polling import gaps
from aggregator.polling.ending import Outcome
from aggregator.sandbox.lanes import Cost

USUAL_REST = 10 * 60
LONGEST_REST = 6 * 3600  # one blog's Retry-After holds for that blog in full, but not for its whole platform
MOST_NOT_MODIFIED = 20  # in a row, before the document is asked for outright: some servers say 304 to anything
GAP_TRIES = 3


def poll(blog: Blog, scale: float, cost: Cost) -> Steps[Outcome | None]:
    """None where a document was stored, which also ends the poll."""
    validators = (blog.etag, blog.last_modified) if blog.not_modified < MOST_NOT_MODIFIED else ()
    response = yield from result_of(outbound.start(headers.feed_request(blog.feed_url, *validators)))
    now = timezone.now()
    if blog.last_post_at and blog.last_post_at > now + clock.SLACK and not headers.finds_us_slow(response.headers, now):
        clock.pull_back_posts(blog.pk)
    moved_to = response.permanent_url if response.permanent_url != blog.feed_url else ""
    fresh_for = headers.fresh_for(response.headers, now)
    mine = Blog.objects.filter(pk=blog.pk, lease=blog.lease)

    if response.status == 304 and blog.last_read_at:
        if again := bool(moved_to and (blog.etag or blog.last_modified) and blog.status != Blog.Status.HELD):
            mine.update(etag="", last_modified="")  # only the document itself can prove that the target is this feed
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for, again=again, not_modified=True)
    if not response.ok:
        return _refused(blog, response)
    memory = {**headers.validators(response.headers), "body_digest": _digest(response)}
    if memory["body_digest"] == blog.body_digest and not moved_to:
        if (memory["etag"], memory["last_modified"]) != (blog.etag, blog.last_modified):
            mine.update(**memory)
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for)

    is_preview = blog.status == Blog.Status.PENDING
    known = set() if moved_to or is_preview else {digest for digest, _ in blog.last_entries}
    parsed = yield from downloading.parse(response, cost, parsing.PREVIEW if is_preview else parsing.WHOLE, known)
    if isinstance(parsed, parsing.Unreadable):
        if parsed.leads and blog.address_is_untried:
            return (yield from _follow_page(blog, parsed.leads, cost))
        return Outcome(Poll.Result.FAILED, parsed.why)

    decision, problem = (yield from comparing.compare(blog, parsed, cost)), ""
    if blog.status == Blog.Status.ACTIVE and blog.last_read_at and gaps.is_gap(blog, decision):
        decision, problem = yield from gaps.fill(blog, decision, cost)
    # A poll that is not remembered leaves the gap for the next one to see.
    remembered = not problem or (problem == blog.last_error and blog.poll_repeats >= GAP_TRIES)
    document = Document(decision, memory if remembered else None, moved_to, fresh_for, problem)
    yield from store(blog, document, scale, cost)
    return None


def _digest(response: outbound.Response) -> int:
    digest = file_digest(response.file, lambda: blake2b(digest_size=8))  # type: ignore[arg-type]
    response.file.seek(0)
    return int.from_bytes(digest.digest(), signed=True)


def _refused(blog: Blog, response: outbound.Response) -> Outcome:
    now = timezone.now()
    wait = headers.retry_after(response.headers, now)
    # A redirect, or a stranger's request to join, could seek out a 429 on purpose.
    if response.status == 429 and platform_of(response.url) == blog.platform:
        claiming.rest(blog.platform, now + timedelta(seconds=min(wait or USUAL_REST, LONGEST_REST)))
    problem = headers.status_in_words(response.status)
    return Outcome(Poll.Result.FAILED, problem, retry_after=wait, gone=response.status == 410)


def _follow_page(claimed: Blog, leads: Leads, cost: Cost) -> Steps[Outcome]:
    """Lists, submissions and edits are taken without fetching, so a first poll may find a page in place of a feed."""
    try:
        found = yield from finding.follow_leads(leads, cost)
    except finding.NoFeed as error:
        return Outcome(Poll.Result.FAILED, str(error))
    with recording() as log:
        for blog in Blog.objects.select_for_update().filter(pk=claimed.pk, lease=claimed.lease):
            owner = blog_with_feed(found.url) or blog_with_feed(found.final_url)
            if owner in (None, blog):
                save_changes(
                    blog, log, feed_url=found.url, url=blog.url or found.feed.site_url, address_is_untried=False
                )
                return Outcome(Poll.Result.FAILED, "This is a web page. The feed that it leads to is next.", again=True)
            if owner and not blog.last_read_at and not blog.post_count:
                merge_into(blog, owner, log)
    return Outcome(Poll.Result.FAILED, "This is a web page, and the feed that it leads to is another blog's here.")
