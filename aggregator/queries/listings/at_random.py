"""Picks one post of a listing at random."""

import random

from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.core.errors import Invalid
from aggregator.models import Caller, Post
from aggregator.queries.listings.by_date import BARE_POSTS, LATEST, by_listed_at
from aggregator.queries.listings.conditions import listing_conditions, with_saved_list
from aggregator.queries.listings.filters import SavableFilter
from aggregator.queries.listings.keyset import Scan

# Each round says how many ids to draw, and how many posts to list if none of those ids is a match.
ROUNDS = ((30, 100), (1000, 2000))


def random_id(asked: SavableFilter, caller: Caller) -> int | None:
    """Returns the id of a random matching post, or None if no post matches.

    Every match is equally likely. Where matches are many, drawing random ids soon finds one. Where they are few, all
    of them are listed and one is chosen.
    """
    if asked.sort:
        raise Invalid("sort", "a random post has no order")
    conditions = listing_conditions(with_saved_list(asked, caller), caller, timezone.now())
    all_ids = Post.objects.values_list("pk", flat=True)
    lowest_id = all_ids.first() or 0
    highest_id = all_ids.last() or 0

    listed: list[Post] = []
    for draws, max_listed in ROUNDS:
        is_drawn = among(random.randint(lowest_id, highest_id) for _ in range(draws))
        matching_ids = list(Post.objects.public().filter(is_drawn, conditions.whole()).values_list("pk", flat=True))
        if matching_ids:
            return random.choice(matching_ids)
        listed = by_listed_at(BARE_POSTS, conditions, LATEST, Scan(max_listed))
        if len(listed) < max_listed:
            break
    return random.choice(listed).pk if listed else None
