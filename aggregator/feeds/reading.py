"""Bytes in, a feed of clean entries out."""

import re
from codecs import BOM_UTF8
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from w3lib.encoding import html_to_unicode

from aggregator.core.hashing import hash64
from aggregator.feeds.dates.reading import read_date
from aggregator.feeds.entries import RULES, Entry, clean
from aggregator.feeds.html import sanitising
from aggregator.feeds.json_reader import read_json
from aggregator.feeds.results import Feed, FeedError, SplitFeed
from aggregator.feeds.xml.reader import read_xml

VERSION = f"{RULES}, sanitiser {sanitising.VERSION}"
MOST_ENTRIES = 1000

_AT_A_TIME = 20
_LONGEST_WARNINGS = 20_000
_START = re.compile(
    rb'(?P<feed><\?xml\s|\{\s*+"version"\s*+:\s*+"https?:[\\/]++jsonfeed)|<(?:rss|feed|rdf|html|!doctype)|\{\s*+"',
    re.IGNORECASE,
)
_DATES = [
    re.compile(rf'(?:<(?:\w{{1,20}}:)?(?:{tags})>\s*+(?:<!\[CDATA\[)?|"{key}": ")([^<"\]]{{1,100}})', re.IGNORECASE)
    for tags, key in (("pubdate|published|issued|date", "date_published"), ("updated|modified", "date_modified"))
]


def read_feed(
    body: bytes, *, url: str, content_type: str = "", known: Container[int] = (), most: int = MOST_ENTRIES
) -> Feed:
    """Reads the newest items of RSS, Atom, RDF or JSON Feed, cleaning only those whose hashes are not `known`.

    Raises FeedError, or its subclass NotAFeed for a web page. Anything else is a fault of our own.
    """
    split_feed = _split_feed(body, url, content_type)
    kept = _newest(split_feed.items, most)
    items = {_source_hash(split_feed.context, item): item for item in kept}
    entries = _entries(split_feed, [pair for pair in items.items() if pair[0] not in known])
    return replace(
        split_feed.feed,
        entries=tuple(filter(None, entries)),
        unchanged=tuple(source_hash for source_hash in items if source_hash in known),
        over_limit=len(split_feed.items) - len(kept),
    )


def _entries(split_feed: SplitFeed, items: list[tuple[int, str]]) -> Iterator[Entry | None]:
    """Several are parsed, then cleaned. One at a time is a tenth slower, as the two keep emptying the CPU's caches."""
    for start in range(0, len(items), _AT_A_TIME):
        drafts = [(split_feed.draft(item), source_hash) for source_hash, item in items[start : start + _AT_A_TIME]]
        yield from (clean(draft, source_hash) for draft, source_hash in drafts)


def _without_warnings(body: bytes) -> bytes:
    """What a server prints before a feed would hide its declaration, and so its encoding."""
    start = _START.search(body, 0, _LONGEST_WARNINGS)
    return body[start.start() :] if start and start["feed"] and body[: start.start()] != BOM_UTF8 else body


def _split_feed(body: bytes, url: str, content_type: str) -> SplitFeed:
    # XML and JSON are UTF-8 unless they say otherwise. Left to guess, w3lib lets one stray byte garble a whole feed.
    _, text = html_to_unicode(content_type, _without_warnings(body), default_encoding="utf-8")
    text = text.lstrip("\ufeff \t\r\n")
    if not text:
        raise FeedError("The feed is empty.")
    return read_json(text, url) if text.startswith("{") else read_xml(text, url)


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
