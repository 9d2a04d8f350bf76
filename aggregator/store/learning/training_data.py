"""Stored posts, as learning takes them."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from aggregator.core.db.lookups import among
from aggregator.models import Post
from aggregator.models.posts import is_later_copy
from aggregator.rules.terms.search_text import read_fields

STEP = 200


def articles() -> QuerySet[Post]:
    """Public, and each once."""
    return Post.objects.public().filter(~is_later_copy(Q()))


def with_words(ids: Sequence[int], characters: int, *columns: str) -> Iterator[tuple[Any, ...]]:
    """In this order, those that are public: the id, the words of the title and of the text's start, and the columns."""
    for start in range(0, len(ids), STEP):
        some = ids[start : start + STEP]
        posts = Post.objects.public().filter(among(some))
        rows = {row[0]: row for row in posts.values_list("pk", Left("search_text__words", characters), *columns)}
        for post_id, stored, *rest in (rows[it] for it in some if it in rows):
            fields = read_fields(stored or "")
            yield post_id, fields.title, fields.text, *rest
