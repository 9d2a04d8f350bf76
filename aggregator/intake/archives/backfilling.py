"""Follows blogs' paged feeds back through their history, with one page at a time on each platform."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from http import HTTPStatus

from aggregator.core import outbound
from aggregator.core.addresses import platform_of
from aggregator.core.steps import Steps, pause, result_of
from aggregator.intake.archives.storing import Counts, store_archived
from aggregator.intake.fetching import downloading, headers, parsing, wordpress_pages
from aggregator.intake.fetching.platforms import run_by_platform
from aggregator.intake.ingest.comparing import compare
from aggregator.intake.polling import one_poll
from aggregator.models import Blog
from aggregator.sandbox.lanes import SandboxUsage, TooCostly
from aggregator.store.poll_queue import claiming

PAUSE_SECONDS = 1.0  # This pause comes before each request.
# A page is asked for again only if its server names a wait within these limits.
MAX_RETRY_AFTER_SECONDS = 120
MAX_RETRIES = 3
MAX_PAGES = 2000
PLATFORMS_AT_ONCE = 8


@dataclass
class BackfillResult:
    """Records how the backfill of one blog went."""

    blog: Blog
    pages: int = 0
    counts: Counts = field(default_factory=Counts)
    problem: str = ""  # This says why the backfill ended early, if it did.

    def __str__(self) -> str:
        noun = "page" if self.pages == 1 else "pages"
        summary = f"{self.blog}: {self.pages} older {noun}: {self.counts}"
        return f"{summary}. Stopped early: {self.problem}" if self.problem else summary


class _CannotContinue(Exception):
    """One blog's backfill must end early. The message is fit to show to the operator."""


def backfill(blogs: Iterable[Blog], on_page: Callable[[], object], on_end: Callable[[BackfillResult], object]) -> None:
    """Stores the posts on the older pages of each blog's feed. Calls back after each page, and after each blog."""

    def backfill_one(result: BackfillResult) -> Steps[None]:
        try:
            yield from _store_older_pages(result, on_page)
        except (_CannotContinue, outbound.FetchError, TooCostly) as error:
            result.problem = str(error)
        except Blog.DoesNotExist:
            result.problem = "The blog has been removed."
        on_end(result)

    run_by_platform([(blog.feed_url, backfill_one(BackfillResult(blog))) for blog in blogs], PLATFORMS_AT_ONCE)


def _store_older_pages(result: BackfillResult, on_page: Callable[[], object]) -> Steps[None]:
    """Stores every page of a feed but the first. That one is left to the polls, for which its posts may be news."""
    blog = result.blog
    first_page = yield from _fetch_page(blog.pk, blog.feed_url)
    if not first_page:
        raise _CannotContinue("Its feed is gone.")
    comparison = yield from compare(blog, first_page, SandboxUsage())
    if comparison.looks_taken_over(blog):
        raise _CannotContinue("Its feed has a new name, and none of the posts that we know.")

    seen: set[int] = set()
    page: parsing.ParsedFeed | None = first_page
    while page:
        on_this_page = {hash((entry.guid, entry.url, entry.title)) for entry in page.feed.entries}
        if on_this_page <= seen:
            return  # The server ignores the page's number, or its links go round in a circle.
        seen |= on_this_page
        if page is not first_page:
            yield from store_archived(blog.pk, page, result.counts, is_from_feed=True)
            result.pages += 1
            on_page()
        if page.feed.cut_off:
            raise _CannotContinue("A page ends in the middle.")
        if not page.feed.next_url:
            return
        if result.pages == MAX_PAGES:
            raise _CannotContinue(f"It has more than {MAX_PAGES:,} pages.")
        page = yield from _fetch_page(blog.pk, page.feed.next_url)


def _fetch_page(blog_id: int, url: str) -> Steps[parsing.ParsedFeed | None]:
    """Returns one page of a feed, or None if there is no such page, which is how WordPress says that it has no more."""
    retry_after = 0
    for _ in range(MAX_RETRIES + 1):
        yield pause(PAUSE_SECONDS + retry_after)
        blog = Blog.objects.with_polling_state().get(pk=blog_id)
        if blog.status != Blog.Status.ACTIVE:
            raise _CannotContinue(f"The blog is {blog.status}.")
        if claiming.seconds_asked_to_wait(blog, platform_of(url)):
            raise _CannotContinue("Its server has asked us to wait. Run this again later.")

        response = yield from result_of(outbound.start(headers.feed_request(url)))
        if response.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            return None
        if wordpress_pages.was_redirected_away(url, response.url):
            raise _CannotContinue("Its next page redirects to another address.")
        if response.ok:
            parsed = yield from downloading.parse(
                response, SandboxUsage(), parsing.FULL_LIMITS, site_url=blog.url, is_withheld=blog.reviewed_as_secret
            )
            if isinstance(parsed, parsing.Unreadable):
                raise _CannotContinue(parsed.why)
            return parsed

        refusal = one_poll.refused(blog, response)
        retry_after = refusal.retry_after
        if not 0 < retry_after <= MAX_RETRY_AFTER_SECONDS:
            break
    raise _CannotContinue(refusal.problem)
