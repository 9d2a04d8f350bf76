"""Runs the queries that fetch a page of posts.

Building one of these querysets takes the ORM longer than the database takes to run it, and every uncached page needs
them. So they are `prepared`, and no other query in this package is. A condition that cannot be prepared, such as a
subquery or an unusual lookup, still works: its query is then built by the ORM each time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet
from django.db.models.functions import Length

from aggregator.core.db.lookups import ByteLength
from aggregator.core.db.prepared import prepared
from aggregator.models import Pick, Post
from aggregator.models.readers import picked_by
from aggregator.queries.read_state import is_read_by

# Chooses the columns and relations to load. SQL is kept for each such function, so do not make one for each request.
Loader = Callable[[QuerySet[Post]], QuerySet[Post]]
Ordering = tuple[str, ...]  # The arguments for `order_by`.

CONTENT_SIZE = Length("content_html")
CONTENT_BYTES = ByteLength("content_html")  # This is never less, and PostgreSQL knows it without reading the text.

# The names by which `PostRows.first_with_label` lets conditions and orderings refer to the label's own columns.
LABEL_LISTED_AT = "label_at"
LABEL_POST = "label_post"


@dataclass(frozen=True)
class PostRows:
    """Fetches public posts, each loaded in the same way."""

    load: Loader
    reader_id: int | None = None  # With a reader, each post has `read` and `saved`.
    size: Func | None = None  # With this, each post has `content_size`, by that measure.

    def queryset(self) -> QuerySet[Post]:
        return _loaded(self.reader_id, self.load, self.size)

    def matching(self, where: Q) -> list[Post]:
        """Returns all the posts that meet the condition, in any order."""
        return _matching(self.reader_id, where, load=self.load, size=self.size)

    def first(self, where: Q, ordering: Ordering, count: int) -> list[Post]:
        return _first(self.reader_id, where, load=self.load, size=self.size, ordering=ordering, count=count)

    def first_with_label(self, key: str, where: Q, ordering: Ordering, count: int) -> list[Post]:
        """Reads from the label's index, which holds its posts in order however rare or common the label is."""
        return _first_with_label(
            self.reader_id, key, where, load=self.load, size=self.size, ordering=ordering, count=count
        )


@prepared
def first_ids(where: Q, *, ordering: Ordering, count: int) -> QuerySet[Any, int]:
    return Post.objects.public().filter(where).order_by(*ordering).values_list("pk", flat=True)[:count]


@prepared
def ids_and_contents(ids: list[int]) -> QuerySet[Any, tuple[int, str]]:
    return Post.objects.filter(pk__in=ids).values_list("pk", "content_html")


@prepared
def _matching(reader_id: int | None, where: Q, *, load: Loader, size: Func | None) -> QuerySet[Post]:
    return _loaded(reader_id, load, size).filter(where)


@prepared
def _first(
    reader_id: int | None, where: Q, *, load: Loader, size: Func | None, ordering: Ordering, count: int
) -> QuerySet[Post]:
    return _loaded(reader_id, load, size).filter(where).order_by(*ordering)[:count]


@prepared
def _first_with_label(
    reader_id: int | None, key: str, where: Q, *, load: Loader, size: Func | None, ordering: Ordering, count: int
) -> QuerySet[Post]:
    posts = _loaded(reader_id, load, size).filter(labels__key=key)
    posts = posts.alias(**{LABEL_LISTED_AT: F("labels__listed_at"), LABEL_POST: F("labels__post")})
    return posts.filter(where).order_by(*ordering)[:count]


def _loaded(reader_id: int | None, load: Loader, size: Func | None) -> QuerySet[Post]:
    posts = load(Post.objects.public())
    if reader_id is not None:
        is_saved = Exists(picked_by(reader_id, kind=Pick.Kind.SAVED).filter(post=OuterRef("pk")))
        posts = posts.annotate(read=is_read_by(reader_id), saved=is_saved)
    if size is not None:
        posts = posts.annotate(content_size=size)
    return posts
