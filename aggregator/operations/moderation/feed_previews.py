"""Reading a feed while an admin waits, to see what a poll would make of it. Nothing is stored."""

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

SHOWN = 10


@dataclass(frozen=True)
class Preview:
    """What a blog would get from another feed address."""

    problem: str = ""
    feed: Feed | None = None
    entries: tuple[tuple[Entry, bool], ...] = ()  # the first few, each with whether it is a post that the blog has
    known: int = 0
    strays: int = 0  # posts that saving would set aside
    doubt: str = ""  # why it may be another blog's


def read_now(blog: Blog, feed_url: str) -> Comparison | str:
    """Or else what is wrong, in words."""
    try:
        return run(_read(blog, feed_url))
    except (outbound.FetchError, TooCostly) as error:
        return str(error)


def preview(blog: Blog, address: str) -> Preview:
    try:
        found = read_now(blog, run(finding.find_feed(address, SandboxUsage())).url)
    except finding.NoFeed as error:
        found = str(error)
    is_undoing = moving.leads_back(blog, address)
    strays = moving.strays(blog).count() if is_undoing else 0
    if isinstance(found, str):
        return Preview(found, strays=strays)
    feed = found.parsed.feed
    if not is_undoing:
        strays = moving.strays(blog, feed, found.verdict.feed_number).count()
    known = {item.entry.source_hash: post_id for post_id, item in found.plan.known.items()}
    erased = {row.pk for row in found.candidates if row.state == Post.State.ERASED}
    shown = [entry for entry in feed.entries if known.get(entry.source_hash) not in erased][:SHOWN]
    entries = tuple((entry, entry.source_hash in known) for entry in shown)
    return Preview("", feed, entries, len(known), strays, found.verdict.doubt)


def _read(blog: Blog, feed_url: str) -> Steps[Comparison | str]:
    response, cost = (yield from downloading.fetch(feed_url, outbound.MAX_SECONDS)), SandboxUsage()
    parsed = yield from downloading.parse(response, cost, parsing.WHOLE, site_url=blog.url)
    if isinstance(parsed, parsing.Unreadable):
        return parsed.why
    return (yield from compare(blog, parsed, cost, is_redirected=feed_url != blog.feed_url))
