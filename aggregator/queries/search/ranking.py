"""Orders the matches of a search by relevance.

Not every match is read: only the newest, and the newest of those that may have every term in the title.
"""

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.queries.search import filtering, index
from aggregator.rules.terms.queries import Search
from aggregator.rules.terms.relevance import READ_CHARACTERS, relevance

MAX_NEWEST_MATCHES = 200
MAX_TITLE_MATCHES = 100
MAX_IDS_FROM_INDEX = 3000


def most_relevant(search: Search, posts: QuerySet[Post]) -> list[int]:
    """Returns the ids of the best matches among these posts, the best first."""
    if not index.anywhere(search):
        return []
    candidates = _candidate_ids(search, posts.order_by("-listed_at", "-pk"))
    start_of_text = Left("search_text__words", READ_CHARACTERS)
    matches = Post.objects.filter(among(candidates), filtering.in_post(search))
    rows = matches.values_list("pk", "listed_at", start_of_text, "language", "mentions")
    scored = []
    for post_id, listed_at, text, language, mentions in rows:
        scored.append((relevance(search, text, language, mentions), listed_at, post_id))
    return [post_id for _, _, post_id in sorted(scored, reverse=True)]


def _candidate_ids(search: Search, posts: QuerySet[Post]) -> list[int]:
    """Returns the ids of the posts to score, some of which may not match. `posts` must have the newest first."""
    # An index that cannot keep the newest of too many matches is of use only if the matches are few.
    share = 0 if index.keeps_newest() else filtering.share_of_newest(search)
    if share > filtering.COMMON_SHARE:
        return _newest_by_looking(search, posts) + _newest_by_title(search, posts)

    # The index is asked among recent arrivals first, if it is likely to list all of their matches.
    recent_matches_fit = share * filtering.RECENT_POSTS < MAX_IDS_FROM_INDEX / 2
    after_id = filtering.last_id_before_recent() if recent_matches_fit else 0
    indexed = index.find_ids(index.anywhere(search), MAX_IDS_FROM_INDEX, after_id)
    candidates = _first_ids(posts, among(indexed), MAX_NEWEST_MATCHES)
    if after_id and len(candidates) < MAX_NEWEST_MATCHES:
        after_id = 0
        indexed = index.find_ids(index.anywhere(search), MAX_IDS_FROM_INDEX)
        candidates = _first_ids(posts, among(indexed), MAX_NEWEST_MATCHES)

    index_was_cut_short = len(indexed) == MAX_IDS_FROM_INDEX
    has_the_newest = index.keeps_newest() and len(candidates) == MAX_NEWEST_MATCHES
    if index_was_cut_short and not has_the_newest:
        candidates += _newest_by_looking(search, posts)
    may_have_older_matches = len(indexed) > MAX_NEWEST_MATCHES or after_id > 0
    if may_have_older_matches:
        candidates += _newest_by_title(search, posts)
    return candidates


def _newest_by_looking(search: Search, posts: QuerySet[Post]) -> list[int]:
    """Returns the newest matches that looking at the first few thousand posts one by one can find."""
    is_near = filtering.within_horizon(posts, filtering.HORIZONS[-1])
    return _first_ids(posts, is_near & filtering.in_post(search), MAX_NEWEST_MATCHES)


def _newest_by_title(search: Search, posts: QuerySet[Post]) -> list[int]:
    indexed = index.find_ids(index.in_title(search), MAX_IDS_FROM_INDEX)
    return _first_ids(posts, among(indexed), MAX_TITLE_MATCHES)


def _first_ids(posts: QuerySet[Post], condition: Q, count: int) -> list[int]:
    return list(posts.filter(condition).values_list("pk", flat=True)[:count])
