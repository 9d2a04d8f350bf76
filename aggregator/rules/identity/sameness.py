"""The one rule that says whether a feed is still the same blog's, whatever has happened to its address.

A feed that fails it gets a new number, and each post keeps the number of the feed that brought it. So a stranger's
entries cannot overwrite the blog's posts, and what the stranger brought can be told apart afterwards.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from aggregator.core.addresses import comparable_url
from aggregator.core.words import words
from aggregator.feeds.results import Feed
from aggregator.rules.identity.planning import Incoming, Plan, make_plan
from aggregator.rules.identity.stock_pages import is_stock
from aggregator.rules.identity.traits import Traits, When, text_vote, when


class StoredPost(NamedTuple):
    """What the rule knows of a post."""

    trait_sources: tuple[str, str, str, str, datetime | None]
    feed_number: int
    is_stray: bool
    is_second_hand: bool  # it, or the entry, comes from an archive


class KnownFeed(NamedTuple):
    """The feed that the blog was last read from."""

    title: str
    site_url: str
    last_entries: Sequence[Sequence[int]]
    number: int
    unused_number: int
    has_moved: bool  # the present document comes from another address
    is_on_trial: bool  # a person may yet decide that it is not the blog's


@dataclass(frozen=True)
class Verdict:
    feed_number: int
    plan: Plan
    doubt: str = ""  # why it may be another blog's feed, as the end of a sentence
    untouched: frozenset[int] = frozenset()  # stored posts that its entries may not edit


def judge(feed: Feed, incoming: Sequence[Incoming], known: KnownFeed, posts: dict[int, StoredPost]) -> Verdict:
    """Says whose feed this is, and what it means for the stored posts."""
    traits = {post_id: Traits.of(*post.trait_sources) for post_id, post in posts.items()}
    second_hand = {post_id for post_id, post in posts.items() if post.is_second_hand}
    plan = make_plan(feed, incoming, traits, known.last_entries, second_hand)
    number, doubt = _whose(feed, known, plan, posts, traits)
    of_other_feeds = {post_id for post_id, post in posts.items() if post.feed_number != number}
    if not of_other_feeds:
        return Verdict(number, plan, doubt)

    recognised = set(plan.present)
    for post_id, item in plan.known.items():
        if _is_recognised(item.traits, traits[post_id], post_id in second_hand):
            recognised.add(post_id)
    unrelated = of_other_feeds - recognised
    related = {post_id: post for post_id, post in traits.items() if post_id not in unrelated}
    plan = make_plan(feed, incoming, related, known.last_entries, second_hand)
    untouched = {post_id for post_id in of_other_feeds if (doubt or known.is_on_trial) and not posts[post_id].is_stray}
    return Verdict(number, replace(plan, missing=plan.missing - of_other_feeds), doubt, frozenset(untouched))


def judge_archive(feed: Feed, incoming: Sequence[Incoming], known: KnownFeed, posts: dict[int, StoredPost]) -> Verdict:
    """A person said whose an archive is, and it edits no post."""
    traits = {post_id: Traits.of(*post.trait_sources) for post_id, post in posts.items()}
    plan = make_plan(feed, incoming, traits, known.last_entries, second_hand=posts)
    return Verdict(known.number, plan, untouched=frozenset(posts))


def _whose(
    feed: Feed, known: KnownFeed, plan: Plan, posts: dict[int, StoredPost], traits: dict[int, Traits]
) -> tuple[int, str]:
    """Gives the feed's number, and the doubt about it if there is one."""
    if _keeps_its_name(feed, known):
        return known.number, ""
    if not (plan.new or plan.known or plan.present):  # it brings nothing that would need a number
        return known.number, "has no posts to show whose it is"
    agreeing = plan.present | {post_id for post_id, item in plan.known.items() if _agree(item.traits, traits[post_id])}
    proofs = [post_id for post_id in agreeing if not posts[post_id].is_stray and not is_stock(traits[post_id])]
    change = "another name" if words(known.title) != words(feed.title) else "another site"
    if not proofs:
        return known.unused_number, f"has {change} and none of this blog's posts"
    could_be_shared = min(len(known.last_entries), len(plan.new) + len(plan.known) + len(plan.present))
    shared = agreeing | {post_id for post_id in plan.known if not is_stock(traits[post_id])}
    if 2 * len(shared) <= could_be_shared:
        return known.unused_number, f"has {change} and few of this blog's posts"
    proving = [plan.known[post_id].traits if post_id in plan.known else traits[post_id] for post_id in proofs]
    if change == "another name" and _mixes_in_others(proving, plan.new):
        return known.unused_number, "has another name, and other posts among this blog's"
    numbers = Counter(posts[post_id].feed_number for post_id in sorted(proofs))
    return numbers.most_common(1)[0][0], ""


def _keeps_its_name(feed: Feed, known: KnownFeed) -> bool:
    """Many blogs have the same name, so at another address the feed must also name the same site."""
    has_same_title = words(known.title) == words(feed.title)
    if not known.has_moved:
        return has_same_title or not known.title
    return bool(known.title) and has_same_title and is_same_site(known.site_url, feed.site_url)


def is_same_site(one: str, other: str) -> bool:
    return bool(one and other) and comparable_url(one) == comparable_url(other)


def _is_recognised(entry: Traits, post: Traits, is_second_hand: bool) -> bool:
    """Whether an entry is a post that another feed brought, and so is not stored a second time."""
    is_erased = not (post.title or post.text)
    if entry == post or is_erased or when(entry, post) == When.SAME_MOMENT:
        return True
    return not is_stock(post) and (is_second_hand or _agree(entry, post))


def _agree(entry: Traits, post: Traits) -> bool:
    """Whether an entry has a post's writing, and not only its address. Decoding may change all words but no date."""
    has_same_title, text = entry.title == post.title, text_vote(entry, post, set())
    match when(entry, post):
        case When.SAME_MOMENT:
            return True
        case When.SAME_DAY | When.OTHER_ZONE:
            return has_same_title or text > 1
        case When.UNKNOWN:
            return (has_same_title and text >= 0) or text > 1
        case When.APART:
            return has_same_title and text > 1


def _mixes_in_others(proving: list[Traits], new: list[Incoming]) -> bool:
    """As a planet does: it has posts from other sites, or posts that the blog's own feed would have listed before."""
    dates = sorted(post.date for post in proving if post.date)
    if dates and any(item.traits.date and dates[0] < item.traits.date < dates[-1] for item in new):
        return True
    hosts = {post.host for post in proving}
    if len(hosts) > 1:  # the blog's own posts link to many sites
        return False
    return any(item.traits.host not in ("", *hosts) for item in new)
