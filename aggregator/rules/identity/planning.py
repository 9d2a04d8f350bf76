"""Works out what a feed means for a blog's stored posts: which entries are new or known, and which posts are gone."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from aggregator.feeds.entries import Entry
from aggregator.feeds.results import Feed
from aggregator.rules.identity.matching import match_entries
from aggregator.rules.identity.traits import Traits


@dataclass(frozen=True, slots=True)
class IncomingEntry:
    """Pairs an entry with the traits by which it is recognised."""

    entry: Entry
    traits: Traits
    length: int  # This is the length of the entry's HTML, which may be kept apart from the entry.

    @classmethod
    def of(cls, entry: Entry, length: int = 0) -> Self:
        traits = Traits.of(
            entry.guid,
            entry.url,
            entry.title,
            entry.excerpt or entry.image_url,
            entry.published_at,
            date_is_edit_time=entry.date_is_edit_time,
            date_is_day=entry.date_is_day,
        )
        return cls(entry, traits, length or len(entry.content_html))


@dataclass(frozen=True)
class Plan:
    new: list[IncomingEntry]  # These entries are not stored yet. They are in the feed's order.
    known: dict[int, IncomingEntry]  # Each of these entries is the stored post with that id, and may or may not differ.
    repeats: list[Entry]  # These entries stand in the feed a second time.
    present: set[int]  # These stored posts stand in the feed unchanged.
    missing: set[int]  # These stored posts have left the feed, although older ones remain.


def make_plan(
    feed: Feed,
    incoming: Sequence[IncomingEntry],
    stored: dict[int, Traits],
    last_entries: Sequence[Sequence[int]],
    archived: Container[int] = (),
) -> Plan:
    """Compares a feed's entries with the `stored` posts, whose traits are given by id.

    `last_entries` holds the source hash and the post's id of each entry of the previous poll, in that feed's order.
    `archived` is as for `match_entries`.
    """
    post_by_hash = {source_hash: post_id for source_hash, post_id in last_entries if post_id in stored}
    present = {post_by_hash[source_hash] for source_hash in feed.unchanged if source_hash in post_by_hash}

    # An item whose source has not changed is the post that it was, whatever new rules make of its title or its link.
    reread: dict[int, IncomingEntry] = {}
    changed: list[IncomingEntry] = []
    for item in incoming:
        if item.entry.source_hash in post_by_hash:
            reread[post_by_hash[item.entry.source_hash]] = item
        else:
            changed.append(item)

    identified = [stored[post_id] for post_id in present] + [item.traits for item in reread.values()]
    distinct, repeats = _without_repeats(changed, identified)
    distinct_traits = [item.traits for item in distinct]
    matches = match_entries(distinct_traits, stored, present | reread.keys(), archived)
    known = reread | {post_id: distinct[index] for index, post_id in matches.items()}
    new_hashes = {item.entry.source_hash for index, item in enumerate(distinct) if index not in matches}
    new = [item for item in changed if item.entry.source_hash in new_hashes]

    oldest_date = min((traits.date for traits in identified + distinct_traits if traits.date), default=None)
    previous = [post_id for _, post_id in last_entries if post_id in stored]
    missing = _missing(previous, present | known.keys(), stored, oldest_date)
    return Plan(new, known, repeats, present, missing)


def _without_repeats(
    incoming: list[IncomingEntry], identified: list[Traits]
) -> tuple[list[IncomingEntry], list[Entry]]:
    """Splits entries into the distinct ones and the repeats. Of two copies, the longer is kept.

    They are sorted first, so that the result does not depend on the feed's order.
    """
    seen = {_repeat_key(traits) for traits in identified}
    distinct = []
    repeats = []
    for item in sorted(incoming, key=lambda item: (-item.length, item.entry.source_hash)):
        key = _repeat_key(item.traits)
        if key in seen:
            repeats.append(item.entry)
        else:
            seen.add(key)
            distinct.append(item)
    return distinct, repeats


def _repeat_key(traits: Traits) -> Hashable:
    """Returns a key that is equal for one item printed twice, and for two revisions of one item."""
    text = "" if traits.guid and traits.date else traits.text
    return traits.guid, traits.link, traits.title, traits.date, text


def _missing(
    previous: list[int], in_feed: set[int], stored: dict[int, Traits], oldest_date: datetime | None
) -> set[int]:
    """Returns the posts of the previous poll that have left the feed, although older ones remain in it.

    Where dates cannot tell, an older post is one that stood further down the previous feed.
    """
    last_kept_position = max((position for position, post_id in enumerate(previous) if post_id in in_feed), default=-1)
    missing = set()
    for position, post_id in enumerate(previous):
        if post_id in in_feed:
            continue
        date = stored[post_id].date
        if date and oldest_date and date != oldest_date:
            older_remain = date > oldest_date
        else:
            older_remain = position < last_kept_position
        if older_remain:
            missing.add(post_id)
    return missing
