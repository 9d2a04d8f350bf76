"""Finding the stored posts that a feed's entries might be, by index, however many posts the blog has."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import Q, QuerySet

from aggregator.core.hashing import hash64
from aggregator.identity.matching import same_article
from aggregator.identity.planning import Incoming, Row
from aggregator.identity.traits import Traits, is_global
from aggregator.models import Blog, Post

MOST_CANDIDATES = 5000
COLUMNS = ("pk", "guid", "url", "title", "excerpt", "image_url", "published_at", "language", "copy_of")
KEYS = ("guid_key", "link_key")


def candidates(blog: Blog, read: Sequence[Incoming]) -> list[Any]:
    """The posts of the blog's last document, and any that share a guid, a link or a title with an entry."""
    wanted = Q(pk__in=[post_id for _, post_id in blog.last_entries])
    for trait in ("guid", "link", "title"):
        keys = {hash64(getattr(item.traits, trait)) for item in read} - {0}
        wanted |= Q(blog=blog.pk, **{f"{trait}_key__in": keys})
    return list(_rows(Post.objects.filter(wanted)))


def known_by(row: Any) -> Row:
    return row.guid, row.url, row.title, row.excerpt or row.image_url, row.published_at


def link_copies(blog: Blog, added: Sequence[tuple[Post, Incoming]]) -> None:
    """Marks new posts that another blog's feed brought first.

    It runs while the change log is locked, so of two blogs that are stored at once, the second sees the first.
    """
    if not added:
        return
    links = {post.link_key for post, _ in added} - {0}
    guids = {post.guid_key for post, item in added if is_global(item.traits.guid)}
    others: dict[int, list[Any]] = {}
    for row in sorted(_rows(Post.objects.filter(Q(link_key__in=links) | Q(guid_key__in=guids)).exclude(blog=blog))):
        for key in {row.link_key, row.guid_key} - {0}:
            others.setdefault(key, []).append(row)
    traits_of = cache(Traits.of)
    for post, item in added:
        nearby = others.get(post.guid_key, [])[:20] + others.get(post.link_key, [])[-20:]
        if first := next((row for row in nearby if same_article(item.traits, traits_of(*known_by(row)))), None):
            post.copy_of = first.copy_of or first.pk
            post.save(update_fields=["copy_of"])


def _rows(posts: QuerySet[Post]) -> QuerySet[Post, Any]:
    # By date, not id: with a limit, a planner may walk the whole primary key in the hope of stopping early.
    return posts.order_by("-updated_at").values_list(*COLUMNS, *KEYS, named=True)[:MOST_CANDIDATES]
