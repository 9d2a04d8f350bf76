"""Fills the gap between two polls from a feed's next pages (RFC 5005, and JSON Feed's `next_url`)."""

from dataclasses import replace
from datetime import datetime

from aggregator.core import outbound
from aggregator.core.steps import Steps
from aggregator.intake.fetching import downloading, wordpress_pages
from aggregator.intake.fetching.parsing import FULL_LIMITS, Limits, ParsedFeed
from aggregator.intake.ingest import comparing
from aggregator.intake.ingest.comparing import Comparison
from aggregator.models import Blog
from aggregator.rules.identity.planning import IncomingEntry
from aggregator.sandbox.lanes import SandboxUsage

MAX_PAGES = 10
PAGE_SECONDS = 15
UNFILLED = "Posts may have been missed since the last poll, and the feed's next page cannot be read."


class _UnreadablePage(Exception):
    pass


def is_gap(blog: Blog, comparison: Comparison) -> bool:
    """Returns whether the feed has further pages, and all that it held at the last poll has dropped off it."""
    feed = comparison.parsed.feed
    earlier_ids = _ids_at_last_poll(blog)
    if not (feed.next_url and feed.entries and earlier_ids) or feed.cut_off:
        return False
    return earlier_ids.isdisjoint(comparison.plan.present | comparison.plan.known.keys())


def fill(blog: Blog, comparison: Comparison, usage: SandboxUsage) -> Steps[tuple[Comparison, str]]:
    """Returns the comparison of all the pages as one feed, and the problem that left the gap open, if one did."""
    whole = comparison.parsed
    known_until = _newest_date_at_last_poll(blog, comparison)
    problem = ""
    url = whole.feed.next_url
    requested: set[str] = set()
    while url and url not in requested and len(requested) < MAX_PAGES and len(whole.incoming) < FULL_LIMITS.entries:
        requested.add(url)
        try:
            page = yield from _read_page(blog, url, FULL_LIMITS.bytes - whole.size, usage)
        except _UnreadablePage as error:
            problem = f"{UNFILLED} {error}"
            break
        page_comparison = yield from comparing.compare(blog, page, usage)
        old_hashes = _hashes_from_before_gap(blog, page_comparison, known_until)
        missed = _entries_before(old_hashes, page)
        count_before = len(whole.incoming)
        whole = _joined(whole, page, missed)
        if old_hashes or len(whole.incoming) == count_before:
            break
        url = page.feed.next_url
    return (yield from comparing.compare(blog, whole, usage)), problem


def _ids_at_last_poll(blog: Blog) -> set[int]:
    return {post_id for _, post_id in blog.memory.last_entries}


def _newest_date_at_last_poll(blog: Blog, comparison: Comparison) -> datetime | None:
    earlier_ids = _ids_at_last_poll(blog)
    dates = [row.published_at for row in comparison.candidates if row.pk in earlier_ids and row.published_at]
    return max(dates, default=None)


def _read_page(blog: Blog, url: str, max_bytes: int, usage: SandboxUsage) -> Steps[ParsedFeed]:
    try:
        response = yield from downloading.fetch(url, PAGE_SECONDS)
    except outbound.FetchError as error:
        raise _UnreadablePage(str(error)) from error
    limits = Limits(FULL_LIMITS.entries, max_bytes)
    page = yield from downloading.parse(response, usage, limits, site_url=blog.url, is_withheld=blog.reviewed_as_secret)
    if not isinstance(page, ParsedFeed):
        raise _UnreadablePage(page.why)
    if page.feed.cut_off:
        raise _UnreadablePage("It ends in the middle.")
    if wordpress_pages.was_redirected_away(url, response.url):
        raise _UnreadablePage("It redirects to another address.")
    return page


def _hashes_from_before_gap(blog: Blog, page: Comparison, known_until: datetime | None) -> set[int]:
    """Returns the source hashes of the page's entries that the last poll saw, or that are older than its newest."""
    earlier_ids = _ids_at_last_poll(blog)
    hashes = {item.entry.source_hash for post_id, item in page.plan.known.items() if post_id in earlier_ids}
    for entry in page.parsed.feed.entries:
        if known_until and entry.published_at and entry.published_at < known_until:
            hashes.add(entry.source_hash)
    return hashes


def _entries_before(old_hashes: set[int], page: ParsedFeed) -> list[IncomingEntry]:
    missed = []
    for item in page.incoming:
        if item.entry.source_hash in old_hashes:
            break
        missed.append(item)
    return missed


def _joined(whole: ParsedFeed, page: ParsedFeed, missed: list[IncomingEntry]) -> ParsedFeed:
    unseen = [item for item in missed if item.entry.source_hash not in whole.texts]
    incoming = [*whole.incoming, *unseen][: FULL_LIMITS.entries]
    feed = replace(whole.feed, entries=tuple(item.entry for item in incoming))
    return ParsedFeed(feed, incoming, page.texts | whole.texts, whole.size + page.size, whole.shortened)
