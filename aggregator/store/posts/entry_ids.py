"""Gives each post its id in our own feeds, by which subscribers tell that they have seen it.

The id is the guid that its blog first gave it, or else its first address, as on other planets. `Post.entry_id` is set
only where the post's present guid or address will not do.
"""

import uuid
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from aggregator.core.db.prepared import prepared
from aggregator.models import Post

MAX_LENGTH = 500
COLUMNS = ("entry_id", "guid", "url")


def entry_id(post: Post) -> str:
    return post.entry_id or post.guid or post.url


def made_up(post: Post) -> str:
    """Returns an id for a post whose own will not do. It comes out the same on any site that has this post."""
    parts = (post.blog.feed_url, post.guid, post.url, post.title, post.published_at, post.excerpt)
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(map(str, parts))).urn


def make_unique(new_posts: Sequence[Post]) -> None:
    """Makes up an id for each post whose own is missing, too long or another article's. Copies may share an id.

    Call this once the change log is locked and the posts' copies are known.
    """
    if not new_posts:
        return
    articles_by_id = _articles_holding_ids_of(new_posts)
    for post in sorted(new_posts, key=lambda post: post.pk):
        own_id = entry_id(post)
        article = post.copy_of or post.pk
        if 0 < len(own_id) <= MAX_LENGTH and articles_by_id.get(own_id, article) == article:
            articles_by_id[own_id] = article
        else:
            post.entry_id = made_up(post)
            post.save(update_fields=["entry_id"])


def _articles_holding_ids_of(new_posts: Sequence[Post]) -> dict[str, int]:
    """Returns the entry ids of other posts that might clash with these, each with the id of its post's original."""
    keys = {post.guid_key if post.guid else post.link_key for post in new_posts} - {0}
    others = _possible_holders(keys, set(map(entry_id, new_posts)), [post.pk for post in new_posts])
    return {entry_id(post): post.copy_of or post.pk for post in others}


@prepared
def _possible_holders(keys: set[int], entry_ids: set[str], excluded_ids: list[int]) -> QuerySet[Post]:
    has_same_key = Q(entry_id=None) & (Q(guid_key__in=keys) | Q(link_key__in=keys))
    holders = Post.objects.filter(has_same_key | Q(entry_id__in=entry_ids))
    return holders.exclude(pk__in=excluded_ids).only("copy_of", *COLUMNS)
