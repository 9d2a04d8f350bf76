"""Bytes in, a feed of clean entries out."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from aggregator.core.hashing import hash64
from aggregator.core.text import clean_line, shorten
from aggregator.feeds.dates.parsing import read_date
from aggregator.feeds.decoding import decode
from aggregator.feeds.entries import LONGEST_EXCERPT, RULES, Draft, FeedContext, clean
from aggregator.feeds.html import sanitising
from aggregator.feeds.json_reader import read_json
from aggregator.feeds.local_links import moved_home, real_origin, with_links_home
from aggregator.feeds.proofs import PROOF
from aggregator.feeds.results import Feed, FeedError, SplitFeed
from aggregator.feeds.xml.reader import read_xml

VERSION = f"{RULES}, sanitiser {sanitising.VERSION}"
MOST_ENTRIES = 1000

_AT_A_TIME = 20
_DATES = [
    re.compile(rf'(?:<(?:\w{{1,20}}:)?(?:{tags})>\s*+(?:<!\[CDATA\[)?|"{key}": ")([^<"\]]{{1,100}})', re.IGNORECASE)
    for tags, key in (("pubdate|published|issued|date", "date_published"), ("updated|modified", "date_modified"))
]


def read_feed(
    body: bytes,
    *,
    url: str,
    content_type: str = "",
    site_url: str = "",
    known: Container[int] = (),
    most: int = MOST_ENTRIES,
) -> Feed:
    """Reads the newest items of RSS, Atom, RDF or JSON Feed, cleaning only those whose hashes are not `known`.

    `site_url` is where the blog is known to be. Raises FeedError, or its subclass NotAFeed for a web page. Anything
    else is a fault of our own.
    """
    text, undecoded = decode(body, content_type)
    if not text:
        raise FeedError("The feed is empty.")
    split_feed = read_json(text, url) if text.startswith("{") else read_xml(text, url)
    feed = split_feed.feed
    origin = real_origin(feed.site_url, site_url, url)
    channel = FeedContext(feed.title, moved_home(feed.site_url, url, origin), feed.language)
    kept = _newest(split_feed.items, most)
    items = {_source_hash(split_feed.context, item): item for item in kept}
    drafts = _drafts(split_feed, [pair for pair in items.items() if pair[0] not in known])
    entries = (clean(with_links_home(draft, url, origin), source_hash, channel) for source_hash, draft in drafts)
    return replace(
        feed,
        description=shorten(clean_line(PROOF.sub("", feed.description)), LONGEST_EXCERPT),
        proofs=tuple(PROOF.findall(feed.description)[:100]),
        site_url=channel.site_url,
        icon_url=moved_home(feed.icon_url, url, origin) if channel.site_url != feed.site_url else feed.icon_url,
        entries=tuple(filter(None, entries)),
        unchanged=tuple(source_hash for source_hash in items if source_hash in known),
        over_limit=len(split_feed.items) - len(kept),
        undecoded=undecoded,
    )


def _drafts(split_feed: SplitFeed, items: list[tuple[int, str]]) -> Iterator[tuple[int, Draft]]:
    """A few at a time: one by one is slower, and all at once would double the memory."""
    for start in range(0, len(items), _AT_A_TIME):
        hashes, sources = zip(*items[start : start + _AT_A_TIME], strict=True)
        yield from zip(hashes, split_feed.drafts(sources), strict=True)


def _source_hash(context: str, item: str) -> int:
    return hash64(f"{context}\0{item}")


def _newest(items: Sequence[str], most: int) -> Sequence[str]:
    """In the document's order. Undated items count as the oldest, and of equals the earlier ones stay."""
    if len(items) <= most:
        return items
    ranked = sorted(range(len(items)), key=lambda index: _timestamp(items[index]), reverse=True)
    return [items[index] for index in sorted(ranked[:most])]


def _timestamp(item: str) -> float:
    """Found without parsing, which would cost a hundred times more for each item that is then left out."""
    for pattern in _DATES:
        if (written := pattern.search(item)) and (moment := read_date(written[1])):
            return moment.timestamp()
    return float("-inf")
