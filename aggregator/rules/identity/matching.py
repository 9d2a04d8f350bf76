"""Which stored post, if any, each entry of a feed is. docs/polling.md states the rules.

Every doubt ends in two posts, because a wrong merge loses one.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from enum import IntEnum

from aggregator.rules.identity.stock_pages import is_stock
from aggregator.rules.identity.traits import Names, Traits, When, is_global, text_vote, title_vote, when

CROWD = 8  # posts under one key beyond which the key says nothing about any of them
OWN_TEXT = 200  # characters; a column's stock opening is shorter


class Proof(IntEnum):
    NONE = 0
    IN_A_MOVE = 1  # it holds only if the whole feed has changed its names
    WITHOUT_A_NAME = 2
    BY_NAME = 3  # and upwards, with the votes
    IDENTICAL = 100


def match(
    entries: Sequence[Traits], stored: dict[int, Traits], present: set[int], second_hand: Container[int] = ()
) -> dict[int, int]:
    """Maps the index of each entry that is a stored post to that post's id.

    `present` names the stored posts that stand unchanged in the same feed, and so cannot be any of the entries.
    `second_hand` names those where either side comes from an archive, which may have another date or wording.
    """
    shared = _repeated([*entries, *(stored[post_id] for post_id in present)]) | _repeated(stored.values())
    by_key = defaultdict(list)
    for post_id in stored.keys() - present:
        for key in _keys(stored[post_id], shared):
            by_key[key].append(post_id)

    pairs = []
    for index, entry in enumerate(entries):
        nearby = (by_key[key] for key in _keys(entry, shared))
        for post_id in {post_id for ids in nearby if len(ids) <= CROWD for post_id in ids}:
            post = stored[post_id]
            if proof := _proof(entry, post, shared, post_id in second_hand):
                apart = abs((entry.date - post.date).total_seconds()) if entry.date and post.date else 0
                pairs.append((-proof, apart, index, post_id))

    names_kept = present or any(-proof >= Proof.BY_NAME for proof, *_ in pairs)
    is_a_move = not names_kept and len({entries[index].title for _, _, index, _ in pairs}) > 1
    matches: dict[int, int] = {}
    taken = set()
    for proof, _, index, post_id in sorted(pairs):
        if index not in matches and post_id not in taken and (is_a_move or -proof > Proof.IN_A_MOVE):
            matches[index] = post_id
            taken.add(post_id)
    return matches


def same_article(one: Traits, other: Traits) -> bool:
    """Whether posts of two blogs are one article. Two blogs may well each comment on a link, under its title."""
    if is_stock(one) and is_stock(other) and when(one, other) not in (When.SAME_MOMENT, When.UNKNOWN):
        return False
    same_guid = is_global(one.guid) and one.guid == other.guid
    same_link = bool(one.link) and one.link == other.link
    if same_guid and same_link and one.guid != one.link:
        return True
    title, text = one.title == other.title, text_vote(one, other, set())
    return (same_guid or same_link) and (text > 1 or (title and (text >= 0 or when(one, other) == When.SAME_MOMENT)))


def _proof(entry: Traits, post: Traits, shared: Names, is_second_hand: bool) -> int:
    if entry == post:
        return Proof.IDENTICAL
    guid, link = _name_vote("guid", entry.guid, post.guid, shared), _name_vote("link", entry.link, post.link, shared)
    if guid > 0 and entry.guid.endswith("/"):  # a site's home page names no post
        guid = 0
    if min(guid, link) < 0 and max(guid, link) <= 0:
        return _without_a_name(entry, post, shared)
    if guid > 0 and link > 0 and entry.guid != entry.link:
        return Proof.IDENTICAL - 1
    title = title_vote(entry, post)
    date = _date_vote(entry, post, title_differs=title < 0)
    votes = (2 if guid > 0 else guid) + link + title + date + text_vote(entry, post, shared)
    if is_second_hand and link > 0 and (date >= 0 or min(guid, title) >= 0):
        votes = max(votes, 1)
    return Proof.BY_NAME + votes if votes > 0 else Proof.NONE


def _date_vote(entry: Traits, post: Traits, title_differs: bool) -> int:
    match when(entry, post):
        case When.SAME_MOMENT:
            return 2
        case When.SAME_DAY if entry.date == post.date:
            return 1
        case When.APART:
            return -2 if title_differs else -1
        case _:
            return 0


def _name_vote(kind: str, one: str, other: str, shared: Names) -> int:
    if not one or not other or (one == other and (kind, one) in shared):
        return 0
    return 1 if one == other else -1


def _without_a_name(entry: Traits, post: Traits, shared: Names) -> Proof:
    """The guid or the link has changed and neither agrees: a new slug, domain or platform, or else another post."""
    text, dates, new_host = text_vote(entry, post, shared), when(entry, post), entry.host != post.host
    same_text, same_slug = text > 1, bool(entry.slug) and entry.slug == post.slug
    same_path = new_host and bool(entry.path) and entry.path == post.path
    if title_vote(entry, post) < 0:
        near = dates == When.SAME_MOMENT or (new_host and dates in (When.SAME_DAY, When.OTHER_ZONE))
        return Proof.WITHOUT_A_NAME if near and (same_text or (same_path and text >= 0)) else Proof.NONE
    match dates:
        case When.SAME_MOMENT:
            sure, likely = text >= 0 or new_host, True
        case When.SAME_DAY:
            sure, likely = text > 0 or same_slug or (new_host and (text >= 0 or entry.date != post.date)), True
        case When.OTHER_ZONE:
            by_chance = entry.date and not entry.date.second and entry.date.minute % 15 == 0
            sure, likely = new_host and (same_text or (text >= 0 and not by_chance)), new_host or text >= 0
        case When.UNKNOWN:
            sure, likely = same_text and (new_host or len(entry.text) > OWN_TEXT), new_host or same_text or same_slug
        case When.APART:
            sure, likely = False, new_host and same_text
    if sure or same_path:
        return Proof.WITHOUT_A_NAME
    return Proof.IN_A_MOVE if likely else Proof.NONE


def _keys(traits: Traits, shared: Names) -> Iterator[Hashable]:
    """What a pair must have in common to be compared at all."""
    yield traits
    yield from traits.names - shared
    yield "title", traits.title
    if traits.path and ("link", traits.link) not in shared:
        yield "path", traits.path
    if traits.date:
        yield "title and day", traits.title, traits.date.date()
        if traits.link and ("link", traits.link) not in shared:
            yield "moment", traits.date


def _repeated(posts: Iterable[Traits]) -> Names:
    return {name for name, count in Counter(name for post in posts for name in post.names).items() if count > 1}
