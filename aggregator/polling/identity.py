"""Which stored post, if any, each entry of a feed is.

Five witnesses vote on each pair: guid, link, title, date and text. The pair is one post only where the votes for
outweigh the votes against. A tie means two posts, because a wrong merge loses one. docs/identity.md has the table.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from difflib import SequenceMatcher
from typing import Self

from aggregator.blogs.addresses import essence
from aggregator.feeds.links import web_url
from aggregator.words import words

TELLING_TEXT = 40  # characters; fewer may be a caption that many posts share
UNANIMOUS = 10
CROWD = 8  # posts under one key beyond which the key says nothing about any of them


@dataclass(frozen=True, slots=True)
class Traits:
    guid: str
    link: str
    title: str
    text: str
    date: datetime | None
    date_is_edit_time: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, guid: str, url: str, title: str, excerpt: str, date: datetime | None, edit_time: bool = False) -> Self:
        link = essence(url) if url else ""
        guid = link if guid == url else essence(address) if "://" in guid and (address := web_url(guid)) else guid
        # The last word of a shortened text may be cut, or be the mark of the cut.
        opening = words(excerpt)[: -1 if excerpt.endswith(("…", "...", "]")) else None]
        return cls(guid, link, " ".join(words(title)) or title, " ".join(opening), date, edit_time)

    @property
    def names(self) -> set[tuple[str, str]]:
        named = (("guid", self.guid), ("link", self.link), ("text", self.text))
        return {name for name in named if name[1]}


def match(entries: Sequence[Traits], stored: dict[int, Traits], present: set[int]) -> dict[int, int]:
    """Maps the index of each entry that is a stored post to that post's id.

    `present` names the stored posts that stand unchanged in the same document, and so cannot be any of the entries.
    """
    shared = _repeated([*entries, *(stored[post_id] for post_id in present)]) | _repeated(stored.values())
    free = {post_id: traits for post_id, traits in stored.items() if post_id not in present}
    by_key = defaultdict(list)
    for post_id, traits in free.items():
        for key in _keys(traits, shared):
            by_key[key].append(post_id)

    pairs = []
    for index, entry in enumerate(entries):
        nearby = (by_key[key] for key in _keys(entry, shared))
        for post_id in {post_id for ids in nearby if len(ids) <= CROWD for post_id in ids}:
            if (votes := _votes(entry, free[post_id], shared)) > 0:
                pairs.append((-votes, _apart(entry, free[post_id]), index, post_id))

    matches: dict[int, int] = {}
    for _, _, index, post_id in sorted(pairs):
        if index not in matches and post_id in free:
            matches[index] = post_id
            del free[post_id]
    left = {index: entry for index, entry in enumerate(entries) if index not in matches}
    return matches | _moved(left, free)


def same_article(one: Traits, other: Traits) -> bool:
    """Whether posts of two blogs are one article. Two blogs may well each comment on a link, under its title."""
    same_guid = is_global(one.guid) and one.guid == other.guid
    same_link = bool(one.link) and one.link == other.link
    title, text = one.title == other.title, _text_vote(one, other, set())
    if same_guid and same_link and one.guid != one.link:
        return True
    if same_guid or same_link:
        return text > 1 or (title and (text >= 0 or _date_vote(one, other) > 1))
    return False


def is_global(guid: str) -> bool:
    """Whether a guid means anything outside its own feed, as an address or a URN does and `42` does not."""
    return ":" in guid or "/" in guid


def _votes(entry: Traits, post: Traits, shared: set[tuple[str, str]]) -> int:
    if entry == post:
        return UNANIMOUS
    guid = _name_vote("guid", entry.guid, post.guid, shared)
    link = _name_vote("link", entry.link, post.link, shared)
    date = _date_vote(entry, post)
    if entry.date_is_edit_time and guid >= 0:
        date = max(date, 0)
    if guid > 0:
        guid = 3 if link > 0 and entry.guid != entry.link else 2
    elif link < 0 and not (entry.guid and post.guid):
        guid = -1  # where there is no guid, the link does its job too
    title = 1 if entry.title and entry.title == post.title else 0 if _alike(entry.title, post.title) else -1
    return guid + link + title + date + _text_vote(entry, post, shared)


def _name_vote(kind: str, one: str, other: str, shared: set[tuple[str, str]]) -> int:
    if not one or not other:
        return 0
    if one == other:
        return 0 if (kind, one) in shared else 1
    return 0 if _path(one) and _path(one) == _path(other) else -1  # the same path on a new domain


def _date_vote(one: Traits, other: Traits) -> int:
    if not one.date or not other.date:
        return 0
    if one.date == other.date:
        return 1 if one.date.time() == time.min else 2
    return 0 if _same_day(one, other) else -1


def _text_vote(one: Traits, other: Traits, shared: set[tuple[str, str]]) -> int:
    short, long = sorted((one.text, other.text), key=len)
    if not short or (short == long and ("text", short) in shared):
        return 0
    if len(short) >= TELLING_TEXT and long.startswith(short):
        return 2
    return 1 if short == long else 0 if _alike(short.split(), long.split()) else -1


def _moved(entries: dict[int, Traits], posts: dict[int, Traits]) -> dict[int, int]:
    """A new platform changes guids and links at once, and often times and summaries too. Titles remain."""
    titles = Counter(entry.title for entry in entries.values())
    by_title = defaultdict(list)
    for post_id, post in posts.items():
        by_title[post.title].append(post_id)
    sure, likely = {}, {}
    for index, entry in entries.items():
        if not entry.title or titles[entry.title] > 1:
            continue
        namesakes = [post_id for post_id in by_title[entry.title] if _date_vote(entry, posts[post_id]) >= 0]
        if len(namesakes) == 1:
            post = posts[namesakes[0]]
            new_host, dated = _host(entry.link) != _host(post.link), bool(entry.date and post.date)
            if new_host and dated:
                sure[index] = namesakes[0]
            elif new_host or (dated and (_date_vote(entry, post) > 1 or _text_vote(entry, post, set()) >= 0)):
                likely[index] = namesakes[0]
    return sure | likely if len(sure) + len(likely) > 1 else sure


def _keys(traits: Traits, shared: set[tuple[str, str]]) -> Iterator[Hashable]:
    """What a pair must have in common to be put to the vote at all."""
    yield from traits.names - shared
    if _path(traits.link) and ("link", traits.link) not in shared:
        yield "path", _path(traits.link)
    yield "title", traits.title
    yield "title and date", traits.title, traits.date
    yield traits


def _repeated(posts: Iterable[Traits]) -> set[tuple[str, str]]:
    return {name for name, count in Counter(name for post in posts for name in post.names).items() if count > 1}


def _same_day(one: Traits, other: Traits) -> bool:
    """One moment, as two platforms may give it: in the wrong zone, or without its time."""
    gap = _apart(one, other)
    if any(traits.date and traits.date.time() == time.min for traits in (one, other)):
        return gap < timedelta(hours=24)
    return gap <= timedelta(hours=14) and gap % timedelta(minutes=15) < timedelta(minutes=1)


def _apart(one: Traits, other: Traits) -> timedelta:
    return abs(one.date - other.date) if one.date and other.date else timedelta(0)


def _alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Apart by no more than a correction. Another number is another instalment."""
    same_numbers = re.findall(r"\d", "".join(one)) == re.findall(r"\d", "".join(other))
    return same_numbers and SequenceMatcher(None, one, other).ratio() >= 0.85


def _host(link: str) -> str:
    return link.partition("/")[0]


def _path(link: str) -> str:
    return link.partition("/")[2]
