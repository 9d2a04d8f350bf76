"""Shares out the first places of a listing, so that no blog floods them.

This is decided as a listing is read, because no place that is fixed when a post is stored can be right under every
filter. The posts that lose their places follow straight after the front page, in their usual order.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import zip_longest

from django.db.models import Q

from aggregator.models import Post

PLACES = 20
MAX_PLACES_PER_BLOG = 5  # The most places for posts of one blog that arrived within `FLOOD_PERIOD` of each other.
FLOOD_PERIOD = timedelta(days=1)
COLUMNS = ("blog_id", "listed_at", "found_at")  # The columns that this module reads of each post.

# Returns the listing's first `PLACES` posts among those that meet a condition, in the listing's own order.
FirstMatching = Callable[[Q], list[Post]]


def fair_first_places(first_posts: Sequence[Post], first_matching: FirstMatching) -> list[int]:
    """Returns the ids that take the first places, in the listing's order, or nothing if `first_posts` may keep them."""
    usual_posts = list(first_posts[:PLACES])
    placed, flooding_blogs = _within_shares(usual_posts)
    if not flooding_blogs or len(first_posts) <= PLACES:
        return []

    # Each round looks past the blogs that have had their share, and either ends the search or finds another such blog.
    full_blogs: set[int] = set()
    while flooding_blogs - full_blogs:
        full_blogs |= flooding_blogs
        candidates = first_matching(~Q(blog__in=full_blogs) | Q(pk__in=_ids(placed)))
        placed, flooding_blogs = _within_shares(candidates)

    if len(placed) < PLACES:  # The other blogs have run out of posts, so the flooding ones share what is left.
        filled = placed + _alternate_unplaced(full_blogs, placed, first_matching)
        placed = first_matching(Q(pk__in=_ids(filled[:PLACES])))
    return [] if placed == usual_posts else _ids(placed)


def _within_shares(posts: Sequence[Post]) -> tuple[list[Post], set[int]]:
    """Returns the posts that keep their places, and the ids of the blogs that went over their share.

    Once a blog is over its share, all its later posts lose their places too, so that none passes another of its blog.
    """
    placed = []
    flooding_blogs: set[int] = set()
    arrivals: dict[int, list[datetime]] = defaultdict(list)
    for post in posts:
        arrival = post.found_at or post.listed_at
        close_arrivals = [other for other in arrivals[post.blog_id] if abs(arrival - other) < FLOOD_PERIOD]
        if post.blog_id in flooding_blogs or len(close_arrivals) >= MAX_PLACES_PER_BLOG:
            flooding_blogs.add(post.blog_id)
        else:
            arrivals[post.blog_id].append(arrival)
            placed.append(post)
    return placed, flooding_blogs


def _alternate_unplaced(blog_ids: set[int], placed: list[Post], first_matching: FirstMatching) -> list[Post]:
    """Returns these blogs' posts that have no place yet: the first of each blog, then the second of each, and so on."""
    unplaced_by_blog = []
    for blog_id in sorted(blog_ids):
        unplaced_by_blog.append([post for post in first_matching(Q(blog=blog_id)) if post not in placed])
    alternated: list[Post] = []
    for one_of_each in zip_longest(*unplaced_by_blog):
        alternated += [post for post in one_of_each if post is not None]
    return alternated


def _ids(posts: list[Post]) -> list[int]:
    return [post.pk for post in posts]
