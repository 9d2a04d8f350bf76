"""Ordering the matches of a search by relevance.

Not every match is read: only the newest, and the newest of those that may have every term in the title.
"""

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.queries.search import filtering, index
from aggregator.rules.terms.queries import Search
from aggregator.rules.terms.relevance import READ_CHARACTERS, relevance

NEWEST, BY_TITLE = 200, 100
FROM_INDEX = 3000


def most_relevant(search: Search, posts: QuerySet[Post]) -> list[int]:
    """The ids of the best matches among these posts, the best first."""
    if not index.anywhere(search):
        return []
    posts = posts.order_by("-listed_at", "-pk")

    def newest(which: Q, count: int) -> list[int]:
        return list(posts.filter(which).values_list("pk", flat=True)[:count])

    share = 0 if index.gives_newest() else filtering.share_of_newest(search)
    is_common, recent_fit = share > filtering.COMMON, share * filtering.RECENT < FROM_INDEX / 2
    for beyond in dict.fromkeys([filtering.last_before_recent() if recent_fit else 0, 0]):
        ids = [] if is_common else index.some_ids(index.anywhere(search), FROM_INDEX, beyond)
        if len(found := newest(among(ids), NEWEST)) == NEWEST:
            break
    if is_common or (len(ids) == FROM_INDEX and not (index.gives_newest() and len(found) == NEWEST)):
        found += newest(filtering.within_horizon(posts, filtering.HORIZONS[-1]) & filtering.in_post(search), NEWEST)
    if is_common or len(ids) > NEWEST or beyond:
        found += newest(among(index.some_ids(index.in_title(search), FROM_INDEX)), BY_TITLE)
    rows = Post.objects.filter(among(found), filtering.in_post(search)).values_list(
        "pk", "listed_at", Left("search_text__words", READ_CHARACTERS), "language", "mentions"
    )
    scored = [(relevance(search, *about), listed_at, post_id) for post_id, listed_at, *about in rows]
    return [post_id for _, _, post_id in sorted(scored, reverse=True)]
