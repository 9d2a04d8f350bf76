"""Says what a page of posts cannot show by itself: the size of its listing, and what its search may have meant."""

from dataclasses import replace

from django.utils import timezone

from aggregator.models import Caller, Post
from aggregator.queries.listings import rankings
from aggregator.queries.listings.by_date import BARE_POSTS, LATEST, by_listed_at
from aggregator.queries.listings.conditions import listing_conditions, with_saved_list
from aggregator.queries.listings.filters import PostFilter, PostSort, SavableFilter
from aggregator.queries.listings.keyset import Scan
from aggregator.queries.listings.paging import Page
from aggregator.queries.search import filtering, suggesting
from aggregator.queries.search.filtering import Count
from aggregator.rules.terms.queries import wanted

MAX_COUNTED_POSTS = 1000
MAX_POSTS_FOR_SUGGESTION = 4  # A search that finds more than this has found enough.


def count(asked: SavableFilter, page: Page[Post], caller: Caller) -> Count:
    """Returns how many posts the page's listing has: exactly, or else a number that it has at least."""
    if not page.has_next and not page.has_previous:
        return Count(len(page.items), is_exact=True)
    cursor = page.cursors[0] if page.cursors else None
    ranked_count = len(rankings.frozen_ids(cursor.frozen)) if cursor else 0
    if cursor and isinstance(asked, PostFilter) and asked.ranked_only:
        return Count(ranked_count, is_exact=True)

    conditions = listing_conditions(with_saved_list(asked, caller), caller, rankings.listing_time(cursor))
    if wanted(conditions.search):
        posts = Post.objects.public().filter(conditions.without_search())
        counted = filtering.count_matches(conditions.search, posts, MAX_COUNTED_POSTS)
    else:
        listed = len(by_listed_at(BARE_POSTS, conditions, LATEST, Scan(MAX_COUNTED_POSTS + 1)))
        counted = Count(min(listed, MAX_COUNTED_POSTS), is_exact=listed <= MAX_COUNTED_POSTS)
    if cursor and cursor.sort == PostSort.RELEVANCE:  # A ranking that has partial matches has all the whole ones too.
        return counted._replace(posts=max(counted.posts, ranked_count))
    return counted if counted.is_exact else counted._replace(posts=max(counted.posts, len(page.items)))


def finds_little(asked: SavableFilter, page: Page[Post]) -> bool:
    """Says whether the page of a search holds all the posts that have every term, and those are few."""
    if not asked.q:
        return False
    whole_matches = _whole_matches(page)
    has_more = page.has_previous or (page.has_next and whole_matches == len(page.items))
    return not has_more and whole_matches <= MAX_POSTS_FOR_SUGGESTION


def suggestion(asked: SavableFilter, page: Page[Post], caller: Caller) -> str | None:
    """Returns the query that was probably meant, if the one that was typed finds little."""
    if not finds_little(asked, page):
        return None
    _, *saved_list = with_saved_list(asked, caller)
    other_filters = [replace(asked, q=""), *saved_list]
    conditions = listing_conditions(other_filters, caller, timezone.now())
    return suggesting.suggestion(asked.q, _whole_matches(page), Post.objects.public().filter(conditions.whole()))


def _whole_matches(page: Page[Post]) -> int:
    return len([post for post in page.items if not getattr(post, "is_partial_match", False)])
