"""The id of a post's entry in our own feeds, by which subscribers tell that they have seen it.

It is the guid that its blog first gave it, or else its first address, as on other planets. `Post.entry_id` is set only
where the post's present guid or address will not do.
"""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.db.prepared import prepared
from aggregator.models import Post

LONGEST = 500
COLUMNS = ("entry_id", "guid", "url")


def entry_id(post: Post) -> str:
    return post.entry_id or post.guid or post.url


def made_up(post: Post) -> str:
    """The same on any site that has this post."""
    parts = (post.blog.feed_url, post.guid, post.url, post.title, post.published_at, post.excerpt)
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(map(str, parts))).urn


def make_unique(added: Sequence[Post]) -> None:
    """For new posts, once the change log is locked and their copies are known. An article's copies may share an id."""
    if not added:
        return
    keys, ids = {post.guid_key if post.guid else post.link_key for post in added} - {0}, {post.pk for post in added}
    rows = _holders(keys, set(map(entry_id, added)))
    articles = {pinned or guid or url: copy_of or pk for pk, copy_of, pinned, guid, url in rows if pk not in ids}
    for post in sorted(added, key=lambda post: post.pk):
        own, article = entry_id(post), post.copy_of or post.pk
        if not 0 < len(own) <= LONGEST or articles.setdefault(own, article) != article:
            save_fields(post, entry_id=made_up(post))


@prepared
def _holders(keys: set[int], entry_ids: set[str]) -> QuerySet[Any, Any]:
    alike = Q(entry_id=None) & (Q(guid_key__in=keys) | Q(link_key__in=keys))
    return Post.objects.filter(alike | Q(entry_id__in=entry_ids)).values_list("pk", "copy_of", *COLUMNS)
