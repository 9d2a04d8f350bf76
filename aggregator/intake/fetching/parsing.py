"""A server's bytes, made ready to store. Pure, and run in the sandbox."""

from collections.abc import Container
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from aggregator.core.secrecy import base_for_links, redacted
from aggregator.core.urls import header_links, web_url
from aggregator.feeds.discovery import Leads, leads_in
from aggregator.feeds.entries import Entry
from aggregator.feeds.reading import MOST_ENTRIES, read_feed
from aggregator.feeds.results import Feed, FeedError, NotAFeed
from aggregator.rules.identity.planning import Incoming
from aggregator.rules.terms.search_text import post_words


class Limits(NamedTuple):
    """What one poll may store, as it is after cleaning."""

    entries: int
    bytes: int


WHOLE = Limits(MOST_ENTRIES, 50_000_000)  # a feed of the largest size, and its words again for search
PREVIEW = Limits(20, 300_000)  # indexes may treble this


class FeedSource(NamedTuple):
    url: str
    content_type: str = ""
    link_header: str = ""
    site_url: str = ""  # of the blog, where that is known
    is_withheld: bool = False  # staff have said that the blog's feed address holds a secret


class EntryText(NamedTuple):
    """The bulk of an entry, which comparing does not need."""

    html: str
    words: str
    is_left_out: bool  # there was no room for it


@dataclass(frozen=True)
class Parsed:
    feed: Feed  # whose entries lack their text
    incoming: list[Incoming]
    texts: dict[int, EntryText]  # by the entry's source hash
    size: int  # bytes to store
    shortened: int = 0  # entries that there was no room for, or none for their text


@dataclass(frozen=True)
class Unreadable:
    why: str
    leads: Leads | None = None  # for a web page


def parse(body: bytes, source: FeedSource, known: Container[int] = (), limits: Limits = WHOLE) -> Parsed | Unreadable:
    try:
        feed = _read(body, source, known, limits.entries)
    except NotAFeed as error:
        return Unreadable(
            str(error), leads_in(body, url=source.url, content_type=source.content_type, link_header=source.link_header)
        )
    except FeedError as error:
        return Unreadable(str(error))
    in_header = {
        relation: web_url(link["href"], source.url)
        for link in reversed(header_links(source.link_header))
        for relation in link.get("rel", "").lower().split()
    }
    if hub := in_header.get("hub"):  # WebSub puts the headers before the document
        feed = replace(feed, hub_url=hub, self_url=in_header.get("self") or feed.self_url)
    return _fitted(replace(feed, next_url=feed.next_url or in_header.get("next", "")), limits.bytes)


def _read(body: bytes, source: FeedSource, known: Container[int], most: int) -> Feed:
    """Keeps a secret in the feed's address out of what is published, but not out of the links that only we follow."""
    read = partial(read_feed, content_type=source.content_type, site_url=source.site_url, known=known)
    base = base_for_links(source.url, is_withheld=source.is_withheld)
    if base == source.url:
        return read(body, url=base, most=most)
    feed = read(redacted(body, source.url, base), url=base, most=most)
    head = read(body, url=source.url, most=0)
    return replace(feed, self_url=head.self_url, hub_url=head.hub_url, next_url=head.next_url)


def _fitted(feed: Feed, room: int) -> Parsed:
    """The newest entries take the room first."""
    kept: dict[int, Incoming] = {}
    texts: dict[int, EntryText] = {}
    used = 0
    for entry in sorted(feed.entries, key=_age):
        bare = replace(entry, content_html="", text="")
        # Each tag is stored again as a label, and in that table's index.
        short_fields = "".join(map(str, (entry.guid, *entry.post_fields().values(), *entry.tags, *entry.tags)))
        for html, text in ((entry.content_html, entry.text), ("", "")):
            words = post_words(entry.title, entry.author, entry.tags, text, entry.language)
            size = sum(len(part.encode()) for part in (html, words, short_fields))
            if used + size <= room:
                kept[entry.source_hash] = Incoming.of(bare, len(html))
                texts[entry.source_hash] = EntryText(html, words, is_left_out=html != entry.content_html)
                used += size
                break
    incoming = [kept[entry.source_hash] for entry in feed.entries if entry.source_hash in kept]
    shortened = len(feed.entries) - sum(not text.is_left_out for text in texts.values())
    return Parsed(replace(feed, entries=tuple(item.entry for item in incoming)), incoming, texts, used, shortened)


def _age(entry: Entry) -> float:
    return -entry.published_at.timestamp() if entry.published_at else float("inf")
