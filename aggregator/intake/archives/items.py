"""Defines what reading an archive yields. Each post becomes an item of a feed, to be cleaned as a polled one is."""

from typing import NamedTuple

from aggregator.core.text import clean_line

CUT_OFF = "The archive is cut off: it ended in the middle."
_MAX_SHOWN_SOURCE_LENGTH = 200


class SourceBlog(NamedTuple):
    """Holds what an archive says about the blog that a post came from."""

    addresses: tuple[str, ...]  # The surest comes first.
    name: str = ""

    def __str__(self) -> str:
        label = self.addresses[0] if self.addresses else self.name
        return clean_line(label)[:_MAX_SHOWN_SOURCE_LENGTH]


class Envelope(NamedTuple):
    """Holds the text that goes before, between and after some items to make a feed of them."""

    start: str
    separator: str
    end: str

    def wrap(self, items: list[str]) -> str:
        return self.start + self.separator.join(items) + self.end


class ArchivedItem(NamedTuple):
    source: SourceBlog
    envelope: Envelope
    text: str


class Unusable(NamedTuple):
    """Reports a line, an entry or a file that is skipped."""

    where: str
    why: str


class UnusedKey(NamedTuple):
    """Reports a key of a JSON line that means nothing to us."""

    key: str


ArchivePart = ArchivedItem | Unusable | UnusedKey
