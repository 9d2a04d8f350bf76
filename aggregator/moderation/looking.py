"""Reading a feed while an admin waits, to see what a poll would make of it. Nothing is stored."""

from dataclasses import dataclass

from aggregator.blogs import moving
from aggregator.core import outbound
from aggregator.core.steps import Steps, run
from aggregator.feeds.entries import Entry
from aggregator.feeds.results import Feed
from aggregator.fetching import downloading, finding, parsing
from aggregator.ingest.comparing import Comparison, compare
from aggregator.models import Blog
from aggregator.sandbox.lanes import Cost, TooCostly

SHOWN = 10


@dataclass(frozen=True)
class Preview:
    """What a blog would get from another feed address."""

    problem: str = ""
    feed: Feed | None = None
    entries: tuple[tuple[Entry, bool], ...] = ()  # the first few, each with whether it is a post that the blog has
    known: int = 0
    strays: int = 0  # posts that saving would remove


def read_now(blog: Blog, feed_url: str) -> Comparison | str:
    """Or else what is wrong, in words."""
    try:
        return run(_read(blog, feed_url))
    except (outbound.FetchError, TooCostly) as error:
        return str(error)


def preview(blog: Blog, address: str) -> Preview:
    try:
        found = read_now(blog, run(finding.find_feed(address, Cost())).url)
    except finding.NoFeed as error:
        found = str(error)
    strays = set(moving.strays(blog).values_list("pk", flat=True))
    is_undoing = moving.leads_back(blog, address)
    if isinstance(found, str):
        return Preview(found, strays=len(strays) if is_undoing else 0)
    known = {item.entry.source_hash for item in found.plan.known.values()}
    feed, keeps_strays = found.parsed.feed, not is_undoing and strays & found.plan.known.keys()
    entries = tuple((entry, entry.source_hash in known) for entry in feed.entries[:SHOWN])
    return Preview("", feed, entries, len(known), 0 if keeps_strays else len(strays))


def _read(blog: Blog, feed_url: str) -> Steps[Comparison | str]:
    response, cost = (yield from downloading.fetch(feed_url, outbound.MAX_SECONDS)), Cost()
    parsed = yield from downloading.parse(response, cost, parsing.WHOLE, site_url=blog.url)
    if isinstance(parsed, parsing.Unreadable):
        return parsed.why
    return (yield from compare(blog, parsed, cost))
