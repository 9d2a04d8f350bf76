"""No blog floods the first places of a listing.

This is settled as a listing is read, since no place that is fixed in advance can be right for every filter.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import zip_longest

from django.db.models import Q

from aggregator.models import Post

PLACES = 20
SHARE = 5  # of them, for what one blog brings within a `DAY`
DAY = timedelta(days=1)
COLUMNS = ("blog_id", "listed_at", "found_at")  # that this reads

# The listing's first `PLACES` posts among those that meet a condition, in its own order.
First = Callable[[Q], list[Post]]


def fair_first_places(first_posts: Sequence[Post], first: First) -> list[int]:
    """The ids that take the first places, in the listing's order. Empty where `first_posts` may keep them."""
    taken, crowding = _take(first_posts[:PLACES])
    if not crowding or len(first_posts) <= PLACES:
        return []
    # Each round looks past the blogs that have had their share, and either ends or finds one more.
    passed: set[int] = set()
    while crowding - passed:
        passed |= crowding
        taken, crowding = _take(first(~Q(blog__in=passed) | Q(pk__in=[post.pk for post in taken])))
    if len(taken) < PLACES:  # the other blogs have run out, so those share the rest
        spare = [[post for post in first(Q(blog=blog_id)) if post not in taken] for blog_id in sorted(passed)]
        in_turn = [post for turn in zip_longest(*spare) for post in turn if post]
        taken = first(Q(pk__in=[post.pk for post in (taken + in_turn)[:PLACES]]))
    return [] if taken == list(first_posts[:PLACES]) else [post.pk for post in taken]


def _take(posts: Sequence[Post]) -> tuple[list[Post], set[int]]:
    """Those that keep their places, and the blogs that had too many. No older post passes one of its own blog."""
    taken, crowding = [], set[int]()
    arrivals: dict[int, list[datetime]] = defaultdict(list)
    for post in posts:
        arrival = post.found_at or post.listed_at
        if post.blog_id in crowding or sum(abs(arrival - other) < DAY for other in arrivals[post.blog_id]) >= SHARE:
            crowding.add(post.blog_id)
        else:
            arrivals[post.blog_id].append(arrival)
            taken.append(post)
    return taken, crowding
