"""Weighs the links and tags that tie other posts to one post."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

MAX_USES = 30  # A link or a tag that more posts have is too usual to tie any two of them.
MIN_HABIT_POSTS = 3  # A link or a tag that this many posts of one blog have is that blog's habit.


class Use(NamedTuple):
    """A post's use of a link or a tag."""

    key: int | str
    post: int
    blog: int


class Uses(NamedTuple):
    """What was found around one post."""

    mentioned: list[Use]  # These are the posts that it links to.
    mentioning: list[Use]  # These are the links to it.
    links: list[Use]  # These are all uses of its rare links, with its own.
    tags: list[Use]  # These are all uses of its rare tags, with its own.


@dataclass
class Tie:
    """What ties two posts, apart from their words. Each part is 1 for a single tie that is as close as can be."""

    mention: float = 0
    links: float = 0
    tags: float = 0


def without_habits(uses: Iterable[Use]) -> list[Use]:
    """Leaves out a blog's uses of what it keeps using, such as a footer's link, a blogroll or its usual tag."""
    listed = list(uses)
    posts = Counter((use.key, use.blog) for use in listed)
    return [use for use in listed if posts[use.key, use.blog] < MIN_HABIT_POSTS]


def shared_with(post_id: int, uses: list[Use]) -> dict[int, float]:
    """Takes every use of a post's links, or of its tags, and returns how much of them each other post shares.

    Each link or tag is worth 1 if only two posts have it, and less for each further one.
    """
    holders = Counter(use.key for use in uses)
    telling_uses = without_habits(uses)
    own_keys = {use.key for use in telling_uses if use.post == post_id}
    shares: dict[int, float] = defaultdict(float)
    for use in sorted(telling_uses):
        if use.key in own_keys and use.post != post_id:
            shares[use.post] += 1 / math.sqrt(holders[use.key] - 1)
    return shares


def ties_of(post_id: int, found: Uses, link_counts: Mapping[int, int]) -> dict[int, Tie]:
    """Returns the ties of a post by the other posts' ids. The links of a post that is not in `link_counts` tie nothing.

    A link counts for less the more links its post has, so that a round-up is not tied to everything that it lists.
    """
    focus = defaultdict(float, {linking_id: 1 / math.sqrt(links) for linking_id, links in link_counts.items()})
    ties: dict[int, Tie] = defaultdict(Tie)
    for use in found.mentioned:
        ties[use.post].mention = focus[post_id]
    for use in without_habits(found.mentioning):
        ties[use.post].mention = max(ties[use.post].mention, focus[use.post])
    for other_id, share in shared_with(post_id, found.links).items():
        ties[other_id].links = share * focus[post_id] * focus[other_id]
    for other_id, share in shared_with(post_id, found.tags).items():
        ties[other_id].tags = share
    return dict(ties)
