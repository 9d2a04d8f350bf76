"""Says what a page of posts cannot show by itself: what its search may have meant."""

from dataclasses import replace

from django.utils import timezone

from aggregator.models import Caller, Post
from aggregator.queries.listings.conditions import listing_conditions, with_saved_list
from aggregator.queries.listings.filters import SavableFilter
from aggregator.queries.listings.paging import Page
from aggregator.queries.search import suggesting

MAX_POSTS_FOR_SUGGESTION = 4  # A search that finds more than this has found enough.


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
