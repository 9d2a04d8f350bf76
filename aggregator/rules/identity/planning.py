"""What a feed means for a blog's stored posts: a pure function of both."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime

from aggregator.feeds.entries import Entry
from aggregator.feeds.results import Feed
from aggregator.rules.identity.matching import match
from aggregator.rules.identity.traits import Traits


@dataclass(frozen=True, slots=True)
class Incoming:
    """An entry, and the traits that it is known by."""

    entry: Entry
    traits: Traits
    length: int  # of its content, which the entry may have been parted from

    @classmethod
    def of(cls, entry: Entry, length: int = 0) -> "Incoming":
        text = entry.excerpt or entry.image_url
        about_date = {"date_is_edit_time": entry.date_is_edit_time, "date_is_day": entry.date_is_day}
        traits = Traits.of(entry.guid, entry.url, entry.title, text, entry.published_at, **about_date)
        return cls(entry, traits, length or len(entry.content_html))


@dataclass(frozen=True)
class Plan:
    new: list[Incoming]  # in the feed's order
    known: dict[int, Incoming]  # entries that are stored posts, by the post's id; they may or may not differ from them
    repeats: list[Entry]  # entries that stand twice in the feed
    present: set[int]  # stored posts that stand in the feed unchanged
    missing: set[int]  # stored posts that have left the feed although older ones remain


def make_plan(
    feed: Feed,
    incoming: Sequence[Incoming],
    stored: dict[int, Traits],
    last: Sequence[Sequence[int]],
    second_hand: Container[int] = (),
) -> Plan:
    """`last` holds the source hash and post id of each entry in the blog's previous feed, in that feed's order."""
    post_by_hash = {source_hash: post_id for source_hash, post_id in last if post_id in stored}
    present = {post_by_hash[source_hash] for source_hash in feed.unchanged if source_hash in post_by_hash}
    # An item whose source has not changed is the post that it was, whatever new rules make of its title or its link.
    reread = {post_by_hash[it.entry.source_hash]: it for it in incoming if it.entry.source_hash in post_by_hash}
    others = [item for item in incoming if item.entry.source_hash not in post_by_hash]

    settled = [*(stored[post_id] for post_id in present), *(item.traits for item in reread.values())]
    distinct, repeats = _without_repeats(others, settled)
    matches = match([item.traits for item in distinct], stored, present | reread.keys(), second_hand)
    known = reread | {post_id: distinct[index] for index, post_id in matches.items()}
    unmatched = {item.entry.source_hash for index, item in enumerate(distinct) if index not in matches}
    new = [item for item in others if item.entry.source_hash in unmatched]

    dates = [traits.date for traits in settled] + [item.traits.date for item in distinct]
    oldest = min(filter(None, dates), default=None)
    earlier = [post_id for _, post_id in last if post_id in stored]
    return Plan(new, known, repeats, present, _missing(earlier, present | known.keys(), stored, oldest))


def _without_repeats(incoming: list[Incoming], settled: list[Traits]) -> tuple[list[Incoming], list[Entry]]:
    """Working in an order of our own makes the result the same however the feed orders its items."""
    seen = set(map(_sameness, settled))
    distinct, repeats = [], []
    for item in sorted(incoming, key=lambda item: (-item.length, item.entry.source_hash)):
        if _sameness(item.traits) in seen:
            repeats.append(item.entry)
        else:
            seen.add(_sameness(item.traits))
            distinct.append(item)
    return distinct, repeats


def _sameness(traits: Traits) -> Hashable:
    """Equal for one item printed twice, and for two revisions of one."""
    text = "" if traits.guid and traits.date else traits.text
    return traits.guid, traits.link, traits.title, traits.date, text


def _missing(earlier: list[int], here: set[int], stored: dict[int, Traits], oldest: datetime | None) -> set[int]:
    """Without dates, older means further down the previous feed."""
    lowest_kept = max((position for position, post_id in enumerate(earlier) if post_id in here), default=-1)
    missing = set()
    for position, post_id in enumerate(earlier):
        date = stored[post_id].date
        older_remain = date > oldest if date and oldest and date != oldest else position < lowest_kept
        if older_remain and post_id not in here:
            missing.add(post_id)
    return missing
