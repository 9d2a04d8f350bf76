"""Counts a listing of posts or of blogs: exactly where that is cheap, and otherwise as a lower bound."""

from collections.abc import Callable
from typing import Any

from aggregator.models import Blog, Caller, Post
from aggregator.queries.listings import blogs, rankings
from aggregator.queries.listings.by_date import BARE_POSTS, LATEST, by_listed_at
from aggregator.queries.listings.conditions import listing_conditions, with_saved_list
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import BlogFilter, PostFilter, PostSort
from aggregator.queries.listings.keyset import Scan
from aggregator.queries.listings.paging import Page
from aggregator.queries.listings.stored_counts import count_from_totals
from aggregator.queries.search import filtering
from aggregator.queries.search.filtering import Count
from aggregator.rules.terms.queries import wanted

MAX_COUNTED_POSTS = 1000
MAX_COUNTED_BLOGS = 20_000


def of_posts(asked: PostFilter, page: Page[Post], caller: Caller) -> Count:
    return _count(page, asked.ranked_only, lambda cursor: _count_posts(asked, cursor, caller))


def of_blogs(asked: BlogFilter, page: Page[Blog], caller: Caller) -> Count:
    return _count(page, asked.ranked_only, lambda cursor: _count_blogs(asked, caller))


def _count(page: Page[Any], ranked_only: bool, count_rows: Callable[[Cursor | None], Count]) -> Count:
    """Returns the size of the page's listing. It calls `count_rows` only if the page and its ranking do not tell."""
    if not page.has_next and not page.has_previous:
        return Count(len(page.items), is_exact=True)
    cursor = page.cursors[0] if page.cursors else None
    if cursor and ranked_only:
        return Count(len(rankings.frozen_ids(cursor.frozen)), is_exact=True)
    counted = count_rows(cursor)
    return counted if counted.is_exact else counted._replace(number=max(counted.number, len(page.items)))


def _count_posts(asked: PostFilter, cursor: Cursor | None, caller: Caller) -> Count:
    conditions = listing_conditions(with_saved_list(asked, caller), caller, rankings.listing_time(cursor))
    if wanted(conditions.search):
        posts = Post.objects.public().filter(conditions.without_search())
        counted = filtering.count_matches(conditions.search, posts, MAX_COUNTED_POSTS)
    elif (stored := count_from_totals(asked, caller)) is not None:
        counted = Count(stored, is_exact=True)
    else:
        first_posts = by_listed_at(BARE_POSTS, conditions, LATEST, Scan(MAX_COUNTED_POSTS + 1))
        counted = _up_to(MAX_COUNTED_POSTS, len(first_posts))
    if cursor and cursor.sort == PostSort.RELEVANCE:  # A ranking that has partial matches has all the whole ones too.
        return counted._replace(number=max(counted.number, len(rankings.frozen_ids(cursor.frozen))))
    return counted


def _count_blogs(asked: BlogFilter, caller: Caller) -> Count:
    listing = blogs.blog_listing(asked, None, caller)
    if asked.ranked_only:  # The page lies past the end, so it has no cursor that would name its ranking.
        return Count(len(listing.rank()), is_exact=True)
    return _up_to(MAX_COUNTED_BLOGS, listing.blogs[: MAX_COUNTED_BLOGS + 1].count())


def _up_to(most: int, found: int) -> Count:
    return Count(min(found, most), is_exact=found <= most)
