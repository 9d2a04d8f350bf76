"""Reads a feed's bytes into a Feed of clean entries. This is the package's entry point."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from aggregator.core.hashing import hash64
from aggregator.core.text import clean_line, shorten
from aggregator.feeds.dates.parsing import read_date
from aggregator.feeds.decoding import decode
from aggregator.feeds.entries import CLEANING_VERSION, MAX_EXCERPT_LENGTH, BlogDetails, Draft, clean_draft
from aggregator.feeds.html import sanitising
from aggregator.feeds.json_parser import parse_json_feed
from aggregator.feeds.local_links import first_public_origin, with_public_links, with_public_origin
from aggregator.feeds.proofs import PROOF
from aggregator.feeds.results import Feed, FeedError, SplitFeed
from aggregator.feeds.xml.parser import parse_xml_feed

# A feed that was last read under another version is read again in full at its next poll.
READING_VERSION = f"{CLEANING_VERSION}, sanitiser {sanitising.SANITISER_VERSION}"
MAX_ENTRIES = 1000

_MAX_PROOFS = 100
_ITEMS_PER_BATCH = 20  # Parsing items one by one is slower, and parsing all at once would double the memory.


def _date_pattern(xml_names: str, json_key: str) -> re.Pattern[str]:
    """Returns a pattern that captures the date after `<pubDate>`, `<dc:date><![CDATA[` or `"date_published": "`."""
    in_xml = rf"<(?:\w{{1,20}}:)?(?:{xml_names})>\s*+(?:<!\[CDATA\[)?"
    in_json = f'"{json_key}": "'
    return re.compile(rf'(?:{in_xml}|{in_json})([^<"\]]{{1,100}})', re.IGNORECASE)


_PUBLISHED_DATE = _date_pattern("pubdate|published|issued|date", "date_published")
_UPDATED_DATE = _date_pattern("updated|modified", "date_modified")


def read_feed(
    body: bytes,
    *,
    url: str,
    content_type: str = "",
    site_url: str = "",
    known: Container[int] = (),
    max_entries: int = MAX_ENTRIES,
) -> Feed:
    """Reads the newest items of an RSS, Atom, RDF or JSON feed, and cleans those whose source hashes are not `known`.

    `site_url` is where the blog is known to be. Raises FeedError, or its subclass NotAFeed for a web page. Any other
    exception is a bug.
    """
    text, decoding_problem = decode(body, content_type)
    if not text:
        raise FeedError("The feed is empty.")
    split_feed = parse_json_feed(text, url) if text.startswith("{") else parse_xml_feed(text, url)
    feed = split_feed.feed

    public_origin = first_public_origin(feed.site_url, site_url, url)
    blog = BlogDetails(feed.title, with_public_origin(feed.site_url, url, public_origin), feed.language)
    icon_url = feed.icon_url
    if blog.site_url != feed.site_url:
        icon_url = with_public_origin(icon_url, url, public_origin)

    newest = _newest(split_feed.items, max_entries)
    items_by_hash = {hash64(f"{split_feed.inherited}\0{item}"): item for item in newest}
    unknown_items = [(source_hash, item) for source_hash, item in items_by_hash.items() if source_hash not in known]
    entries = []
    for source_hash, draft in _parse_in_batches(split_feed, unknown_items):
        entry = clean_draft(with_public_links(draft, url, public_origin), source_hash, blog)
        if entry:
            entries.append(entry)

    return replace(
        feed,
        description=shorten(clean_line(PROOF.sub("", feed.description)), MAX_EXCERPT_LENGTH),
        proofs=tuple(PROOF.findall(feed.description)[:_MAX_PROOFS]),
        site_url=blog.site_url,
        icon_url=icon_url,
        entries=tuple(entries),
        unchanged=tuple(source_hash for source_hash in items_by_hash if source_hash in known),
        over_limit=len(split_feed.items) - len(newest),
        undecoded=decoding_problem,
    )


def _parse_in_batches(split_feed: SplitFeed, items: list[tuple[int, str]]) -> Iterator[tuple[int, Draft]]:
    """Yields the source hash and the draft of each (source hash, source) pair."""
    for start in range(0, len(items), _ITEMS_PER_BATCH):
        hashes, sources = zip(*items[start : start + _ITEMS_PER_BATCH], strict=True)
        yield from zip(hashes, split_feed.parse_items(sources), strict=True)


def _newest(items: Sequence[str], limit: int) -> Sequence[str]:
    """Returns the newest items, in the document's order. Undated ones count as oldest, and ties go to the earlier."""
    if len(items) <= limit:
        return items
    newest_first = sorted(range(len(items)), key=lambda index: _timestamp(items[index]), reverse=True)
    return [items[index] for index in sorted(newest_first[:limit])]


def _timestamp(item: str) -> float:
    """Finds an item's date without parsing the item, which would cost a hundred times more for one that is left out."""
    for pattern in (_PUBLISHED_DATE, _UPDATED_DATE):
        written = pattern.search(item)
        moment = read_date(written[1]) if written else None
        if moment:
            return moment.timestamp()
    return float("-inf")
