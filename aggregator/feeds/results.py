"""What reading a feed gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aggregator.feeds.entries import Draft, Entry


class FeedError(Exception):
    """The bytes are no usable feed. The message is fit to show to the blog's author."""


class NotAFeed(FeedError):
    """The bytes are a web page, which may declare a feed."""


@dataclass(frozen=True, slots=True)
class Hints:
    """How often the publisher asks to be polled."""

    min_interval: int = 0  # seconds
    skip_hours: tuple[int, ...] = ()  # 0 to 23, UTC
    skip_days: tuple[int, ...] = ()  # Monday is 0


@dataclass(frozen=True, slots=True)
class Feed:
    title: str = ""
    description: str = ""
    proofs: tuple[str, ...] = ()  # of ownership, which stood in its description
    site_url: str = ""
    icon_url: str = ""
    language: str = ""  # as declared, which platforms often get wrong
    self_url: str = ""
    hub_url: str = ""
    next_url: str = ""  # the page that holds the entries before these
    is_wordpress: bool = False  # which has such pages, and links to none
    hints: Hints = Hints()
    entries: tuple[Entry, ...] = ()  # new or changed, in the document's order
    unchanged: tuple[int, ...] = ()  # hashes that the caller knew: present, but not cleaned again
    cut_off: bool = False  # the document ended early; only its whole items are here
    over_limit: int = 0  # older items left out because the document held too many
    undecoded: str = ""  # why some of its text shows as U+FFFD


@dataclass(frozen=True, slots=True, kw_only=True)
class SplitFeed:
    """A feed cut into items, none of which is parsed yet."""

    feed: Feed
    items: Sequence[str]
    context: str  # all that a draft takes from outside the item
    drafts: Callable[[Sequence[str]], list[Draft]]  # one for each of some items
