"""Search. Words are folded here and in `aggregator.words`, never by the database, so both kinds match alike.

A phrase matches where a post's stored words contain it. The full-text index only narrows the posts to look at.
"""

import re
from collections.abc import Iterator

from django.db import connection
from django.db.models import Q, QuerySet, Subquery
from django.db.models.expressions import RawSQL

from aggregator.models import Post
from aggregator.words import words

LONGEST_QUERY = 300
MOST_PHRASES = 20
# A common word fills a page from the newest few posts sooner than an index can list all that hold it.
HORIZONS = (300, 3000)
QUOTED_OR_NOT = re.compile(r'["“”„«»「」]([^"“”„«»「」]*)["“”„«»「」]|([^\s"“”„«»「」]+)')


def phrases(query: str) -> list[str]:
    found = (" ".join(words(quoted or bare)) for quoted, bare in QUOTED_OR_NOT.findall(query))
    return sorted(set(found) - {""})


def containing(query: str, column: str) -> Q:
    """A query with no word in it matches nothing."""
    return Q(*[(f"{column}__contains", f" {phrase} ") for phrase in phrases(query)]) or Q(pk__in=[])


def indexed(posts: QuerySet[Post], query: str) -> QuerySet[Post]:
    if not (wanted := sorted({word for phrase in phrases(query) for word in phrase.split()})):
        return posts.none()
    if connection.vendor == "postgresql":
        # OFFSET keeps the planner from walking every post by date, in the hope of meeting a rare word early.
        sql = """SELECT post_id FROM aggregator_searchtext
                 WHERE array_to_tsvector(string_to_array(trim(words), ' ')) @@ %s::tsquery OFFSET 0"""
        terms = " & ".join(f"'{word}'" for word in wanted)
    else:
        sql = "SELECT rowid FROM aggregator_search WHERE aggregator_search MATCH %s"
        terms = " ".join(f'"{word}"' for word in wanted)
    return posts.filter(pk__in=RawSQL(sql, [terms]))


def newest_matches(posts: QuerySet[Post], query: str, start: Q, count: int) -> list[Post]:
    """The first `count` of newest-first `posts`, which `containing` has filtered and which begin at `start`."""
    for recent in _within_horizons(posts, start):
        found = list(recent[:count])
        if len(found) == count:
            return found
        if len(found) * HORIZONS[1] < count * HORIZONS[0]:  # too rare to fill the page from the wider one either
            break
    return list(indexed(posts, query)[:count])


def _within_horizons(posts: QuerySet[Post], start: Q) -> Iterator[QuerySet[Post]]:
    dates = Post.objects.filter(start).order_by("-listed_at").values("listed_at")
    for horizon in HORIZONS:
        yield posts.filter(listed_at__gte=Subquery(dates[horizon : horizon + 1]))
