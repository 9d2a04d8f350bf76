"""Decides which stored post, if any, each entry of a feed is. docs/reference/posts.md states the rules.

Every doubt ends in two posts, because a wrong merge loses one.

A post's "identifiers" are its guid and its link. Each trait of a pair casts a vote: positive if it says that the two
are one post, negative if it says that they are not, and zero if it cannot tell.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from aggregator.rules.identity.stock_pages import is_stock_page
from aggregator.rules.identity.traits import (
    STRONG_VOTE,
    DateRelation,
    Traits,
    TraitValues,
    compare_dates,
    is_global_guid,
    text_vote,
    title_vote,
)

MAX_POSTS_PER_KEY = 8  # A key that more posts than this share says nothing about any of them.
MAX_BOILERPLATE_LENGTH = 200  # The opening that a regular column repeats in every post is no longer than this.


class Evidence(IntEnum):
    """Ranks how sure it is that an entry is a stored post."""

    NONE = 0
    ONLY_IF_FEED_MOVED = 1  # This is enough only if every post of the feed has changed its identifiers.
    WITHOUT_IDENTIFIER = 2
    BY_IDENTIFIER = 3  # The pair's votes are added to this.
    BY_BOTH_IDENTIFIERS = 99
    IDENTICAL = 100


class _Pair(NamedTuple):
    evidence: int
    seconds_apart: float
    entry_index: int
    post_id: int


def match_entries(
    entries: Sequence[Traits], stored: dict[int, Traits], present: set[int], archived: Container[int] = ()
) -> dict[int, int]:
    """Returns a post's id for the index of each entry that is a stored post.

    `present` holds the stored posts that stand unchanged in the same feed, and so cannot be any of the entries.
    `archived` holds those for which the post or the entry comes from an archive, and may have another date or wording.
    """
    in_feed = [*entries, *(stored[post_id] for post_id in present)]
    shared = _repeated_values(in_feed) | _repeated_values(stored.values())
    pairs = _possible_pairs(entries, stored, present, shared, archived)

    # A feed has moved if no post has kept an identifier, and several different posts look like stored ones.
    keeps_identifiers = bool(present) or any(pair.evidence >= Evidence.BY_IDENTIFIER for pair in pairs)
    paired_titles = {entries[pair.entry_index].title for pair in pairs}
    has_feed_moved = not keeps_identifiers and len(paired_titles) > 1
    needed = Evidence.ONLY_IF_FEED_MOVED if has_feed_moved else Evidence.WITHOUT_IDENTIFIER

    matches: dict[int, int] = {}
    matched_posts = set()
    for pair in sorted(pairs, key=_surest_first):
        if pair.evidence >= needed and pair.entry_index not in matches and pair.post_id not in matched_posts:
            matches[pair.entry_index] = pair.post_id
            matched_posts.add(pair.post_id)
    return matches


def same_article(one: Traits, other: Traits) -> bool:
    """Returns whether posts of two blogs are one article.

    A shared link and title are not always enough: two blogs may each comment on one page, under that page's title.
    """
    dates = compare_dates(one, other)
    if dates not in (DateRelation.SAME_MOMENT, DateRelation.UNKNOWN) and is_stock_page(one) and is_stock_page(other):
        return False
    same_guid = is_global_guid(one.guid) and one.guid == other.guid
    same_link = bool(one.link) and one.link == other.link
    if not (same_guid or same_link):
        return False
    if same_guid and same_link and one.guid != one.link:
        return True
    text = text_vote(one, other, set())
    if text == STRONG_VOTE:
        return True
    return one.title == other.title and (text >= 0 or dates == DateRelation.SAME_MOMENT)


def _possible_pairs(
    entries: Sequence[Traits],
    stored: dict[int, Traits],
    present: set[int],
    shared: TraitValues,
    archived: Container[int],
) -> list[_Pair]:
    """Compares each entry with the stored posts that share a key with it, and returns the pairs with any evidence."""
    posts_by_key = defaultdict(list)
    for post_id in stored.keys() - present:
        for key in _keys(stored[post_id], shared):
            posts_by_key[key].append(post_id)
    if not posts_by_key:
        return []

    pairs = []
    for index, entry in enumerate(entries):
        candidates: set[int] = set()
        for key in _keys(entry, shared):
            post_ids = posts_by_key.get(key, [])
            if len(post_ids) <= MAX_POSTS_PER_KEY:
                candidates.update(post_ids)
        for post_id in candidates:
            post = stored[post_id]
            if evidence := _evidence(entry, post, shared, post_id in archived):
                seconds_apart = abs((entry.date - post.date).total_seconds()) if entry.date and post.date else 0
                pairs.append(_Pair(evidence, seconds_apart, index, post_id))
    return pairs


def _surest_first(pair: _Pair) -> tuple[int, float, int, int]:
    return -pair.evidence, pair.seconds_apart, pair.entry_index, pair.post_id


def _evidence(entry: Traits, post: Traits, shared: TraitValues, is_archived: bool) -> int:
    if entry == post:
        return Evidence.IDENTICAL
    guid = _identifier_vote("guid", entry.guid, post.guid, shared)
    link = _identifier_vote("link", entry.link, post.link, shared)
    if guid > 0 and entry.guid.endswith("/"):
        guid = 0  # This guid is a site's home page, which identifies no post.
    one_agrees = guid > 0 or link > 0
    one_differs = guid < 0 or link < 0
    if one_differs and not one_agrees:
        return _evidence_without_identifier(entry, post, shared)
    if guid > 0 and link > 0 and entry.guid != entry.link:
        return Evidence.BY_BOTH_IDENTIFIERS

    if guid > 0:
        guid = STRONG_VOTE
    title = title_vote(entry, post)
    date = _date_vote(entry, post, title_differs=title < 0)
    votes = guid + link + title + date + text_vote(entry, post, shared)
    # With an archive, the same link is enough, unless the date and either the guid or the title say otherwise.
    is_contradicted = date < 0 and (guid < 0 or title < 0)
    if is_archived and link > 0 and not is_contradicted:
        votes = max(votes, 1)
    return Evidence.BY_IDENTIFIER + votes if votes > 0 else Evidence.NONE


def _identifier_vote(kind: str, one: str, other: str, shared: TraitValues) -> int:
    if not one or not other:
        return 0
    if one != other:
        return -1
    return 0 if (kind, one) in shared else 1


def _date_vote(entry: Traits, post: Traits, title_differs: bool) -> int:
    match compare_dates(entry, post):
        case DateRelation.SAME_MOMENT:
            return STRONG_VOTE
        case DateRelation.SAME_DAY if entry.date == post.date:
            return 1
        case DateRelation.APART:
            return -STRONG_VOTE if title_differs else -1
        case _:
            return 0


def _evidence_without_identifier(entry: Traits, post: Traits, shared: TraitValues) -> Evidence:
    """Weighs a pair whose guid or link has changed, and of which neither agrees.

    Either the post has a new slug, domain or platform, or the entry is another post.
    """
    dates = compare_dates(entry, post)
    text = text_vote(entry, post, shared)
    same_text = text == STRONG_VOTE
    text_may_agree = text >= 0
    new_host = entry.host != post.host
    same_slug = bool(entry.slug) and entry.slug == post.slug
    same_path_on_new_host = new_host and bool(entry.path) and entry.path == post.path

    if title_vote(entry, post) < 0:
        is_about_same_day = dates in (DateRelation.SAME_DAY, DateRelation.OTHER_ZONE)
        dates_agree = dates == DateRelation.SAME_MOMENT or (new_host and is_about_same_day)
        contents_agree = same_text or (same_path_on_new_host and text_may_agree)
        return Evidence.WITHOUT_IDENTIFIER if dates_agree and contents_agree else Evidence.NONE

    match dates:
        case DateRelation.SAME_MOMENT:
            is_sure = text_may_agree or new_host
            is_likely = True
        case DateRelation.SAME_DAY:
            is_sure = text > 0 or same_slug or (new_host and (text_may_agree or entry.date != post.date))
            is_likely = True
        case DateRelation.OTHER_ZONE:
            # Two posts that were each scheduled for a round time are a zone's offset apart by chance.
            is_sure = new_host and (same_text or (text_may_agree and not _is_round_time(entry.date)))
            is_likely = new_host or text_may_agree
        case DateRelation.UNKNOWN:
            is_sure = same_text and (new_host or len(entry.text) > MAX_BOILERPLATE_LENGTH)
            is_likely = new_host or same_text or same_slug
        case DateRelation.APART:
            is_sure = False
            is_likely = new_host and same_text
    if is_sure or same_path_on_new_host:
        return Evidence.WITHOUT_IDENTIFIER
    return Evidence.ONLY_IF_FEED_MOVED if is_likely else Evidence.NONE


def _is_round_time(date: datetime | None) -> bool:
    return date is not None and date.second == 0 and date.minute % 15 == 0


def _keys(traits: Traits, shared: TraitValues) -> Iterator[Hashable]:
    """Yields a post's keys. An entry and a stored post are compared only if they have a key in common."""
    link_is_shared = ("link", traits.link) in shared
    yield traits
    yield from traits.identifying_values - shared
    yield "title", traits.title
    if traits.path and not link_is_shared:
        yield "path", traits.path
    if traits.date:
        yield "title and day", traits.title, traits.date.date()
        if traits.link and not link_is_shared:
            yield "moment", traits.date


def _repeated_values(posts: Iterable[Traits]) -> TraitValues:
    """Returns the guids, links and texts that more than one of the posts has, and which therefore identify none."""
    counts = Counter(value for post in posts for value in post.identifying_values)
    return {value for value, count in counts.items() if count > 1}
