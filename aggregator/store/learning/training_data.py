"""Reads stored posts in the form that learning takes."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.models.posts import is_later_copy
from aggregator.rules.terms.search_text import read_fields

BATCH_POSTS = 200


def articles() -> QuerySet[Post]:
    """Returns the public posts, with only one post of an article that several blogs carry."""
    return Post.objects.public().filter(~is_later_copy(Q()))


def with_words(ids: Sequence[int], characters: int, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Yields `(id, fields, *columns)` for those of the posts that are public, in the order of `ids`.

    The fields are folded words, taken from the first `characters` of what is stored for search.
    """
    for start in range(0, len(ids), BATCH_POSTS):
        batch = ids[start : start + BATCH_POSTS]
        posts = Post.objects.public().filter(among(batch))
        rows = {row[0]: row for row in posts.values_list("pk", Left("search_text__words", characters), *columns)}
        for post_id in batch:
            if post_id in rows:
                _, stored_text, *values = rows[post_id]
                yield post_id, read_fields(stored_text or ""), *values
