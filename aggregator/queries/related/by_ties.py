"""Finds the posts that are tied to a post by a mention, a rare link or a rare tag.

No query reads more than a fixed number of rows for any one link or tag, however popular it is.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from django.db.models import Count, OuterRef, QuerySet, Subquery

from aggregator.core.db.lookups import among
from aggregator.models import Label, Link, Post
from aggregator.rules.learning.related.ties import MAX_USES, MIN_HABIT_POSTS, Tie, Use, Uses, ties_of
from aggregator.store.posts.indexing import tag_key

MAX_KEYS = 60  # This many of a post's rare links are followed, and this many of its rare tags.
MAX_MENTIONS = 100  # This holds in each direction.
MAX_SHARING_POSTS = 50
TAG_PREFIX = tag_key("")


def tied_to(post: Post, neighbour_ids: Sequence[int], allowed: QuerySet[Post]) -> dict[int, Tie]:
    """Returns the post's ties to allowed posts. Its neighbours are other posts of its blog, and show its habits."""
    links = Link.objects.filter(is_own=False).order_by("key", "is_own", "post")
    labels = Label.objects.order_by("key", "listed_at", "post")
    rows: tuple[Sequence[tuple[int | str, int]], ...] = (
        _mentioned(post.pk, neighbour_ids),
        _mentioning(post.pk),
        _rows_of_rare(links.filter(post=post), links),
        _rows_of_rare(labels.filter(post=post, key__startswith=TAG_PREFIX), labels),
    )
    found_ids = {post_id for _, post_id in chain(*rows)}
    blogs = dict(allowed.filter(among(found_ids)).values_list("pk", "blog"))
    blogs[post.pk] = post.blog_id

    def uses(its_rows: Sequence[tuple[int | str, int]]) -> list[Use]:
        return [Use(key, post_id, blogs[post_id]) for key, post_id in its_rows if post_id in blogs]

    found = Uses(*map(uses, rows))
    return ties_of(post.pk, found, _link_counts(post.pk, found))


def _rows_of_rare(
    own: QuerySet[Link] | QuerySet[Label], every: QuerySet[Link] | QuerySet[Label]
) -> list[tuple[int | str, int]]:
    """Returns the key and the post of each row with one of the post's rare keys. `every` is in an index's order."""
    one_too_many = every.filter(key=OuterRef("key")).values("post")[MAX_USES : MAX_USES + 1]
    rare = own.alias(one_too_many=Subquery(one_too_many)).filter(one_too_many__isnull=True)
    keys = sorted(rare.values_list("key", flat=True))[:MAX_KEYS]
    return list(every.filter(key__in=keys).values_list("key", "post"))


def _mentioned(post_id: int, neighbour_ids: Sequence[int]) -> list[tuple[int, int]]:
    """Returns the key and the id of each post that this one links to, unless its blog keeps linking to that."""
    links = Link.objects.filter(post__in=[post_id, *neighbour_ids], is_own=False)
    rows = list(links.values_list("key", "post"))
    posts_with = Counter(key for key, _ in rows)
    keys = [key for key, linking_id in rows if linking_id == post_id and posts_with[key] < MIN_HABIT_POSTS]
    # Given `is_own=True`, SQLite would step through every link to a page in search of the page's own row.
    pages = Link.objects.filter(key__in=keys, is_own__in=[True]).order_by("key", "is_own", "post")
    return list(pages.values_list("key", "post")[:MAX_MENTIONS])


def _mentioning(post_id: int) -> list[tuple[int, int]]:
    """Returns the key of the post's page with the id of each of the last posts to link to it."""
    key = Link.objects.filter(post=post_id, is_own=True).values_list("key", flat=True).first()
    if key is None:
        return []
    links = Link.objects.filter(key=key, is_own=False).order_by("-key", "-is_own", "-post")
    return list(links.values_list("key", "post")[:MAX_MENTIONS])


def _link_counts(post_id: int, found: Uses) -> dict[int, int]:
    """Returns how many links the post has, and each post that mentions it or is among those to share most links."""
    shares = Counter(sorted((use.post for use in found.links), reverse=True))
    ids = {post_id, *(use.post for use in found.mentioning), *dict(shares.most_common(MAX_SHARING_POSTS))}
    links = Link.objects.filter(among(ids, "post"), is_own=False)
    return dict(links.values_list("post").annotate(Count("key")))
