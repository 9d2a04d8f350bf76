"""Defines what reading a feed returns and raises."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aggregator.feeds.entries import Draft, Entry

MAX_ITEMS = 250_000  # A feed with more items than this is refused outright.


class FeedError(Exception):
    """The bytes are not a usable feed. The message is fit to show to the blog's author."""


class NotAFeed(FeedError):
    """The bytes are a web page, which may declare a feed."""


@dataclass(frozen=True, slots=True)
class PollingHints:
    """Holds what a feed asks about how often, and when, it is polled."""

    min_interval: int = 0  # This is in seconds.
    skip_hours: tuple[int, ...] = ()  # Hours run from 0 to 23, in UTC.
    skip_days: tuple[int, ...] = ()  # Monday is 0.


@dataclass(frozen=True, slots=True)
class Feed:
    title: str = ""
    description: str = ""
    proofs: tuple[str, ...] = ()  # These proofs of ownership were found in the description, and removed from it.
    site_url: str = ""
    icon_url: str = ""
    language: str = ""  # This is the declared language, which platforms often get wrong.
    self_url: str = ""
    hub_url: str = ""
    next_url: str = ""  # This page of the feed holds the next older entries.
    is_wordpress: bool = False  # A WordPress feed has older pages, but links to none of them.
    hints: PollingHints = PollingHints()
    entries: tuple[Entry, ...] = ()  # These are the new and the changed items, in the document's order.
    unchanged: tuple[int, ...] = ()  # These source hashes were known to the caller, so their items were not cleaned.
    cut_off: bool = False  # The document ended early, and only its whole items were read.
    over_limit: int = 0  # This many older items were left out, because the document held too many.
    undecoded: str = ""  # This message says why some of the text shows as U+FFFD, if any does.


@dataclass(frozen=True, slots=True, kw_only=True)
class SplitFeed:
    """Holds a feed whose own fields have been parsed, and whose items have only been cut out."""

    feed: Feed
    items: Sequence[str]  # Each is the source of one item.
    inherited: str  # This spells out all that a draft takes from outside its item, and is hashed with each item.
    parse_items: Callable[[Sequence[str]], list[Draft]]  # Given some of `items`, this returns a draft for each.
