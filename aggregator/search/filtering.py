"""Narrowing a query of posts or blogs to those that hold some words.

Words are folded in Python, never by the database, so both kinds match alike.

A phrase matches where a post's stored words contain it. The full-text index only narrows the posts to look at.
"""

from django.db import connection
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.expressions import RawSQL
from django.db.models.lookups import Contains

from aggregator.models import Post, SearchText
from aggregator.search.queries import phrases

# A common word fills a page from the newest few posts sooner than an index can list all that hold it.
HORIZONS = (300, 3000)


def in_blog(query: str) -> Q:
    """A query with no word in it matches nothing."""
    return Q(*[("words__contains", f" {phrase} ") for phrase in phrases(query)]) or Q(pk__in=[])


def in_post(query: str) -> Q:
    """Looked up for each post in turn, and opaque to the planner.

    Given a join it may read every post's words, and given a bare LIKE it expects too few matches to stop early.
    """
    text = Subquery(SearchText.objects.filter(post=OuterRef("pk")).values("words"))
    if not (found := Q(*[Contains(text, f" {phrase} ") for phrase in phrases(query)])):
        return Q(pk__in=[])
    return Q(Case(When(found, then=True), default=False))


def indexed(posts: QuerySet[Post], query: str) -> QuerySet[Post]:
    if not (wanted := sorted({word for phrase in phrases(query) for word in phrase.split()})):
        return posts.none()
    if connection.vendor == "postgresql":
        sql = "SELECT * FROM aggregator_search(%s::tsquery)"  # migration 0006 says why it is a function
        terms = " & ".join(f"'{word}'" for word in wanted)
    else:
        sql = "SELECT rowid FROM aggregator_search WHERE aggregator_search MATCH %s"
        terms = " ".join(f'"{word}"' for word in wanted)
    return posts.filter(pk__in=RawSQL(sql, [terms]))


def first_matches(query: str, posts: QuerySet[Post], count: int, backwards: bool = False) -> list[Post]:
    """The first `count` matches among posts that are in order of `listed_at`, by default the newest first."""
    matching = posts.filter(in_post(query))
    for horizon in HORIZONS:
        if not (edge := next(iter(posts.values_list("listed_at", flat=True)[horizon : horizon + 1]), None)):
            return list(matching[:count])
        found = list(matching.filter(Q(listed_at__lte=edge) if backwards else Q(listed_at__gte=edge))[:count])
        if len(found) == count:
            return found
        if len(found) * HORIZONS[-1] < count * horizon:  # too rare to fill the page from the wider one either
            break
    has_phrase = any(" " in phrase for phrase in phrases(query))  # for single words, the index is exact
    return list(indexed(matching if has_phrase else posts, query)[:count])


def is_common(query: str) -> bool:
    """Whether it is quicker to look at posts one by one than to ask the index for every match."""
    newest = Post.objects.order_by("-listed_at").values("pk")[: HORIZONS[0]]
    return Post.objects.filter(in_post(query), pk__in=newest).count() > HORIZONS[0] / 20
