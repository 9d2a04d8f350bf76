"""What reading a feed gives."""

from dataclasses import dataclass
from datetime import datetime


class FeedError(Exception):
    """The bytes are no usable feed. The message is fit to show to the blog's author."""


class NotAFeed(FeedError):
    """The bytes are a web page, which may declare a feed."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One item of a feed, cleaned. A missing string is empty."""

    digest: int  # signed 64-bit hash of the item's source: equal digests clean to equal entries
    guid: str = ""  # as written, never resolved against the feed's address
    url: str = ""
    title: str = ""
    author: str = ""
    published_at: datetime | None = None
    date_is_edit_time: bool = False  # the feed gave only `updated`, which moves with each edit
    date_is_day: bool = False  # the feed gave no time, or midnight in its own zone
    content_html: str = ""
    text: str = ""
    excerpt: str = ""
    language: str = ""  # empty where the text is too short to tell
    tags: tuple[str, ...] = ()
    image_url: str = ""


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
    site_url: str = ""
    icon_url: str = ""
    language: str = ""  # as declared, which platforms often get wrong
    self_url: str = ""
    hub_url: str = ""
    next_url: str = ""  # the page that holds the entries before these
    hints: Hints = Hints()
    entries: tuple[Entry, ...] = ()  # new or changed, in the document's order
    unchanged: tuple[int, ...] = ()  # digests that the caller knew: present, but not cleaned again
    cut_off: bool = False  # the document ended early; only its whole items are here
    over_limit: int = 0  # older items left out because the document held too many
