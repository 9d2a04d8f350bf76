"""Turns a server's bytes into entries that are ready to store. This module is pure, and runs in the sandbox."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from aggregator.core.secrecy import base_for_links, redacted
from aggregator.core.urls import header_links, web_url
from aggregator.feeds.discovery import FeedCandidates, find_feed_candidates
from aggregator.feeds.entries import Entry
from aggregator.feeds.reading import MAX_ENTRIES, read_feed
from aggregator.feeds.results import Feed, FeedError, NotAFeed
from aggregator.rules.identity.planning import IncomingEntry
from aggregator.rules.terms.search_text import post_words


class Limits(NamedTuple):
    """Limits what one poll may store. The bytes are counted after cleaning."""

    entries: int
    bytes: int


# These limits leave room for a feed of the largest size, and for its words again in the search index.
FULL_LIMITS = Limits(entries=MAX_ENTRIES, bytes=50_000_000)
PREVIEW_LIMITS = Limits(entries=20, bytes=300_000)  # The database's indexes may treble these bytes.


class FeedSource(NamedTuple):
    """Describes where a feed's bytes came from."""

    url: str
    content_type: str = ""
    link_header: str = ""
    site_url: str = ""  # This is the blog's site, if that is already known.
    is_withheld: bool = False  # Staff have said that the feed's address holds a secret.


class EntryText(NamedTuple):
    """Holds the bulk of an entry, which is not needed to compare the entry with stored posts."""

    html: str
    words: str  # These go into the search index.
    is_left_out: bool  # The entry's content did not fit within the limits, so `html` is empty.


@dataclass(frozen=True)
class ParsedFeed:
    feed: Feed  # Its entries have no `content_html` or `text`: see `texts`.
    incoming: list[IncomingEntry]
    texts: dict[int, EntryText]  # The keys are the entries' source hashes.
    size: int  # Storing the entries takes this many bytes.
    shortened: int = 0  # This many entries lost their text, or were left out altogether, for want of room.


@dataclass(frozen=True)
class Unreadable:
    """Says why some bytes gave no feed."""

    why: str
    # If the bytes are a web page, its feed may be at one of these addresses.
    feed_candidates: FeedCandidates | None = None


def parse(
    body: bytes, source: FeedSource, known: Container[int] = (), limits: Limits = FULL_LIMITS
) -> ParsedFeed | Unreadable:
    """Parses a feed. Items whose source hashes are `known` are not cleaned again."""
    try:
        feed = _read_without_secrets(body, source, known, limits.entries)
    except NotAFeed as error:
        candidates = find_feed_candidates(
            body, url=source.url, content_type=source.content_type, link_header=source.link_header
        )
        return Unreadable(str(error), candidates)
    except FeedError as error:
        return Unreadable(str(error))
    return _fit_within(_with_header_links(feed, source), limits.bytes)


def _read_without_secrets(body: bytes, source: FeedSource, known: Container[int], max_entries: int) -> Feed:
    """Keeps a secret in the feed's address out of what is published, but not out of the links that only we follow."""
    read = partial(read_feed, content_type=source.content_type, site_url=source.site_url, known=known)
    public_base = base_for_links(source.url, is_withheld=source.is_withheld)
    if public_base == source.url:
        return read(body, url=public_base, max_entries=max_entries)
    feed = read(redacted(body, source.url, public_base), url=public_base, max_entries=max_entries)
    unredacted = read(body, url=source.url, max_entries=0)
    return replace(feed, self_url=unredacted.self_url, hub_url=unredacted.hub_url, next_url=unredacted.next_url)


def _with_header_links(feed: Feed, source: FeedSource) -> Feed:
    urls_by_relation: dict[str, str] = {}
    for link in header_links(source.link_header):
        for relation in link.get("rel", "").lower().split():
            urls_by_relation.setdefault(relation, web_url(link["href"], source.url))
    if hub_url := urls_by_relation.get("hub"):  # In WebSub, the headers outrank the document.
        feed = replace(feed, hub_url=hub_url, self_url=urls_by_relation.get("self") or feed.self_url)
    return replace(feed, next_url=feed.next_url or urls_by_relation.get("next", ""))


def _fit_within(feed: Feed, max_bytes: int) -> ParsedFeed:
    """Keeps as many entries as fit, newest first. One that does not fit whole may be kept without its text."""
    kept: dict[int, IncomingEntry] = {}
    texts: dict[int, EntryText] = {}
    used_bytes = 0
    for entry in sorted(feed.entries, key=_newest_first):
        bare_entry = replace(entry, content_html="", text="")
        bare_size = _size_of_short_fields(entry)
        whole = (entry.content_html, entry.text)
        without_text = ("", "")
        for html, text in (whole, without_text):
            words = post_words(entry.title, entry.author, entry.tags, text, entry.language)
            size = bare_size + len(html.encode()) + len(words.encode())
            if used_bytes + size <= max_bytes:
                kept[entry.source_hash] = IncomingEntry.of(bare_entry, len(html))
                texts[entry.source_hash] = EntryText(html, words, is_left_out=html != entry.content_html)
                used_bytes += size
                break

    incoming = [kept[entry.source_hash] for entry in feed.entries if entry.source_hash in kept]
    kept_whole = [text for text in texts.values() if not text.is_left_out]
    return ParsedFeed(
        feed=replace(feed, entries=tuple(item.entry for item in incoming)),
        incoming=incoming,
        texts=texts,
        size=used_bytes,
        shortened=len(feed.entries) - len(kept_whole),
    )


def _size_of_short_fields(entry: Entry) -> int:
    # Each tag is stored twice more: as a label, and in the index of the labels' table.
    values = (entry.guid, *entry.post_fields().values(), *entry.tags, *entry.tags)
    return len("".join(map(str, values)).encode())


def _newest_first(entry: Entry) -> float:
    return -entry.published_at.timestamp() if entry.published_at else float("inf")
