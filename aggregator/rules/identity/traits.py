"""What a post is known by, and how far two posts agree in each respect."""

import re
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from enum import Enum, auto
from typing import Self

from rapidfuzz.distance import Indel

from aggregator.core.addresses import comparable_url
from aggregator.core.urls import web_url
from aggregator.core.words import words

TELLING_TEXT = 40  # characters; fewer may be a caption that many posts share
MOST_WORDS = 300

Names = set[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Traits:
    guid: str
    link: str
    title: str
    text: str
    date: datetime | None
    date_is_edit_time: bool = field(default=False, compare=False)
    date_is_day: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, guid: str, url: str, title: str, excerpt: str, date: datetime | None, **about_date: bool) -> Self:
        link = comparable_url(url) if url else ""
        if guid == url:
            guid = link
        elif "://" in guid and (address := web_url(guid)):
            guid = comparable_url(address)
        opening = words(excerpt)
        if excerpt.endswith(("…", "...", "]")):  # its last word may be cut short, or be the mark of the cut
            opening = opening[:-1]
        return cls(guid, link, " ".join(words(title)) or title, " ".join(opening[:MOST_WORDS]), date, **about_date)

    @property
    def names(self) -> Names:
        return {name for name in (("guid", self.guid), ("link", self.link), ("text", self.text)) if name[1]}

    @property
    def host(self) -> str:
        return self.link.partition("/")[0]

    @property
    def path(self) -> str:
        return self.link.partition("/")[2]

    @property
    def slug(self) -> str:
        last = self.path.rpartition("/")[2].removesuffix(".html")
        return "" if last.isdigit() else last


class When(Enum):
    SAME_MOMENT = auto()
    SAME_DAY = auto()  # one of the two, or both, gives the day alone
    OTHER_ZONE = auto()  # apart by just what a wrong time zone would make
    UNKNOWN = auto()
    APART = auto()


def when(one: Traits, other: Traits) -> When:
    if not one.date or not other.date:
        return When.UNKNOWN
    gap = abs(one.date - other.date)
    if one.date_is_day or other.date_is_day or time.min in (one.date.time(), other.date.time()):
        if gap < timedelta(hours=23):
            return When.SAME_DAY
    elif not gap:
        return When.SAME_MOMENT
    elif gap <= timedelta(hours=14) and gap % timedelta(minutes=15) < timedelta(minutes=1):
        return When.OTHER_ZONE
    return When.UNKNOWN if one.date_is_edit_time else When.APART


def title_vote(one: Traits, other: Traits) -> int:
    """Abstains where one word has been respelt, and where the other has no title, as an erased post has not."""
    if not other.title:
        return 0
    if one.title == other.title:
        return 1
    these, those = one.title.split(), other.title.split()
    changed = [pair for pair in zip(these, those, strict=False) if pair[0] != pair[1]]
    if len(these) != len(those) or len(changed) != 1 or min(map(len, changed[0])) < 3:
        return -1
    before, after = changed[0]
    swapped = sorted(before) == sorted(after) and not re.search(r"\d", before)
    return 0 if swapped or _alike(before, after) else -1


def text_vote(one: Traits, other: Traits, shared: Names) -> int:
    """One may be the start of the other, as a summary is."""
    short, long = sorted((one.text, other.text), key=len)
    if not short or (short == long and ("text", short) in shared):
        return 0
    if len(short) >= TELLING_TEXT and long.startswith(short):
        return 2
    if short == long:
        return 1
    return 0 if _alike(short.split(), long.split()) else -1


def is_global(guid: str) -> bool:
    """Whether a guid means anything outside its own feed, as an address or a URN does and `42` does not."""
    return ":" in guid or "/" in guid


def _alike(one: str | list[str], other: str | list[str]) -> bool:
    """Apart by no more than a correction. Another number is another instalment."""
    same_numbers = re.findall(r"\d", "".join(one)) == re.findall(r"\d", "".join(other))
    return same_numbers and Indel.normalized_similarity(one, other) >= 0.85
