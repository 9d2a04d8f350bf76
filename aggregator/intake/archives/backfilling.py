"""Walking blogs' paged feeds back through their history, a page at a time on each platform."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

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

GAP = 1.0  # seconds before each request
LONGEST_WAIT, MOST_WAITS = 120, 3  # for one page, where the server asks for that
MOST_PAGES = 2000
PLATFORMS_AT_ONCE = 8


@dataclass
class Walk:
    blog: Blog
    pages: int = 0
    counts: Counts = field(default_factory=Counts)
    problem: str = ""  # why it ended early

    def __str__(self) -> str:
        outcome = f"{self.pages} older page{'' if self.pages == 1 else 's'}: {self.counts}"
        return f"{self.blog}: {outcome}" + (f". Stopped early: {self.problem}" if self.problem else "")


class _Stop(Exception):
    pass


def backfill(blogs: Iterable[Blog], on_page: Callable[[], object], on_end: Callable[[Walk], object]) -> None:
    def to_its_end(walk: Walk) -> Steps[None]:
        try:
            yield from _walk(walk, on_page)
        except (_Stop, outbound.FetchError, TooCostly) as error:
            walk.problem = str(error)
        except Blog.DoesNotExist:
            walk.problem = "The blog has been removed."
        on_end(walk)

    run_by_platform([(blog.feed_url, to_its_end(Walk(blog))) for blog in blogs], PLATFORMS_AT_ONCE)


def _walk(walk: Walk, on_page: Callable[[], object]) -> Steps[None]:
    """The first page is left to polls, for which its posts may be news."""
    blog, seen = walk.blog, set[int]()
    first = yield from _page(blog.pk, blog.feed_url)
    if not first:
        raise _Stop("Its feed is gone.")
    if (yield from compare(blog, first, SandboxUsage())).looks_taken_over(blog):
        raise _Stop("Its feed has a new name, and none of the posts that we know.")
    page: parsing.Parsed | None = first
    while page:
        # A server may ignore the page's number, or its links may go round in a circle.
        if not (unseen := {hash((it.guid, it.url, it.title)) for it in page.feed.entries} - seen):
            return
        seen |= unseen
        if page is not first:
            yield from store_archived(blog.pk, page, walk.counts, is_from_feed=True)
            walk.pages += 1
            on_page()
        if page.feed.cut_off:
            raise _Stop("A page ends in the middle.")
        if page.feed.next_url and walk.pages == MOST_PAGES:
            raise _Stop(f"It has more than {MOST_PAGES:,} pages.")
        page = (yield from _page(blog.pk, page.feed.next_url)) if page.feed.next_url else None


def _page(blog_id: int, url: str) -> Steps[parsing.Parsed | None]:
    """None past the last one, which is how WordPress says that there are no more."""
    wait = 0
    for _ in range(MOST_WAITS + 1):
        yield pause(GAP + wait)
        blog = Blog.objects.with_polling_state().get(pk=blog_id)
        if blog.status != Blog.Status.ACTIVE:
            raise _Stop(f"The blog is {blog.status}.")
        if claiming.wait_asked(blog, platform_of(url)):
            raise _Stop("Its server has asked us to wait. Run this again later.")
        response = yield from result_of(outbound.start(headers.feed_request(url)))
        if response.status in (404, 410):
            return None
        if wordpress_pages.leads_elsewhere(url, response.url):
            raise _Stop("Its next page redirects to another address.")
        if response.ok:
            parsed = yield from downloading.parse(
                response, SandboxUsage(), parsing.WHOLE, site_url=blog.url, is_withheld=blog.reviewed_as_secret
            )
            if isinstance(parsed, parsing.Unreadable):
                raise _Stop(parsed.why)
            return parsed
        refusal = one_poll.refused(blog, response)
        if not 0 < (wait := refusal.retry_after) <= LONGEST_WAIT:
            break
    raise _Stop(refusal.problem)
