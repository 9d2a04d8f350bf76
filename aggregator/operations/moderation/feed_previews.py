"""Reads a feed while an admin waits, to show what a poll would make of it. Nothing is stored."""

from dataclasses import dataclass

from aggregator.core import outbound
from aggregator.core.steps import Steps, run
from aggregator.feeds.entries import Entry
from aggregator.feeds.results import Feed
from aggregator.intake.fetching import downloading, finding, parsing
from aggregator.intake.ingest.comparing import Comparison, compare
from aggregator.models import Blog, Post
from aggregator.sandbox.lanes import SandboxUsage, TooCostly
from aggregator.store.blogs import moving

MAX_ENTRIES_SHOWN = 10


class FeedUnreadable(Exception):
    """Says that a feed could not be fetched or parsed, in words that an admin can be shown."""


@dataclass(frozen=True)
class FeedPreview:
    """Describes what a blog would get from another feed address."""

    problem: str = ""
    feed: Feed | None = None
    entries: tuple[tuple[Entry, bool], ...] = ()  # Each of the first few entries is paired with whether it is stored.
    stored_count: int = 0  # This many of the feed's entries are already the blog's posts.
    stray_count: int = 0  # Saving the address would hide this many posts, as having come from the wrong feed.
    doubt: str = ""  # This says why the feed may be another blog's.


def preview_feed(blog: Blog, address: str) -> FeedPreview:
    """Finds the feed at an address, and describes what moving the blog to it would do."""
    is_undoing_a_move = moving.leads_back(blog, address)
    stray_count = moving.strays(blog).count() if is_undoing_a_move else 0
    try:
        feed_url = run(finding.find_feed(address, SandboxUsage())).url
        comparison = compare_with_feed(blog, feed_url)
    except (finding.NoFeed, FeedUnreadable) as error:
        return FeedPreview(problem=str(error), stray_count=stray_count)
    feed = comparison.parsed.feed
    if not is_undoing_a_move:
        stray_count = moving.strays(blog, feed, comparison.verdict.feed_number).count()

    post_ids = post_ids_by_entry(comparison)
    erased_ids = {post.pk for post in comparison.candidates if post.state == Post.State.ERASED}
    showable = [entry for entry in feed.entries if post_ids.get(entry.source_hash) not in erased_ids]
    return FeedPreview(
        feed=feed,
        entries=tuple((entry, entry.source_hash in post_ids) for entry in showable[:MAX_ENTRIES_SHOWN]),
        stored_count=len(post_ids),
        stray_count=stray_count,
        doubt=comparison.verdict.doubt,
    )


def compare_with_feed(blog: Blog, feed_url: str) -> Comparison:
    """Fetches a feed and compares it with the blog's stored posts, or raises FeedUnreadable."""
    try:
        return run(_fetch_and_compare(blog, feed_url))
    except (outbound.FetchError, TooCostly) as error:
        raise FeedUnreadable(str(error)) from error


def post_ids_by_entry(comparison: Comparison) -> dict[int, int]:
    """Returns the ids of the stored posts that the feed's entries were matched to, by each entry's `source_hash`."""
    return {item.entry.source_hash: post_id for post_id, item in comparison.plan.known.items()}


def _fetch_and_compare(blog: Blog, feed_url: str) -> Steps[Comparison]:
    response = yield from downloading.fetch(feed_url, outbound.MAX_SECONDS)
    usage = SandboxUsage()
    parsed = yield from downloading.parse(response, usage, parsing.FULL_LIMITS, site_url=blog.url)
    if isinstance(parsed, parsing.Unreadable):
        raise FeedUnreadable(parsed.why)
    return (yield from compare(blog, parsed, usage, is_redirected=feed_url != blog.feed_url))
