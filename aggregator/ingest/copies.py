"""Noticing that two blogs carry the same article."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import Q

from aggregator.changelog.recording import Recorder
from aggregator.core.bulk_rows import save_fields
from aggregator.core.prepared import exists
from aggregator.identity.matching import same_article
from aggregator.identity.planning import Incoming
from aggregator.identity.traits import Traits, is_global
from aggregator.ingest.comparing import as_candidates, trait_sources
from aggregator.models import Blog, Post
from aggregator.posts import articles, visibility

Stored = Sequence[tuple[Post, Incoming]]


def link_copies(blog: Blog, added: Stored, edited: Stored, log: Recorder) -> list[int]:
    """Joins this blog's posts to other blogs' articles, and gives those that `articles.settle` has to look at.

    It locks the change log first, so of two blogs that are stored at once, the second sees the first.
    """
    if not added and not edited:
        return []
    log.lock()
    elsewhere = _elsewhere(blog, added, edited)
    by_key: dict[int, list[Any]] = {}
    for row in elsewhere:
        for key in {row.link_key, row.guid_key} - {0}:
            by_key.setdefault(key, []).append(row)
    originals, traits_of = {row.copy_of for row in elsewhere}, cache(Traits.of)

    def is_same(post: Post, item: Incoming, row: Any) -> bool:
        guid, url, title, text, date = trait_sources(row)
        title = post.title if row.title_key == post.title_key else title  # an erased post has only the key left
        return same_article(item.traits, traits_of(guid, url, title, text, date))

    for post, item in (*added, *edited):
        nearby = by_key.get(post.guid_key, [])[:20] + by_key.get(post.link_key, [])[-20:]
        if post.copy_of or post.pk in originals:
            save_fields(post, is_unsettled=True)
        elif first := next((row for row in nearby if is_same(post, item, row)), None):
            save_fields(post, copy_of=first.copy_of or first.pk, is_unsettled=True)
    _keep_out_of_view(blog, [post for post, _ in added if post.copy_of], log)
    return [post.pk for post, _ in (*added, *edited) if post.is_unsettled]


def may_have_copies(added: Stored, log: Recorder) -> bool:
    """For the new posts of several blogs: whether any shares its link or its guid with another post."""
    if not added:
        return False
    log.lock()
    sharing, holders = _sharing_a_key(added), Counter[int]()
    for post, item in added:
        holders.update({post.link_key, post.guid_key if is_global(item.traits.guid) else 0} - {0})
    return max(holders.values(), default=0) > 1 or exists(Post, sharing, ~Q(pk__in=[post.pk for post, _ in added]))


def _sharing_a_key(posts: Stored) -> Q:
    links = {post.link_key for post, _ in posts} - {0}
    guids = {post.guid_key for post, item in posts if is_global(item.traits.guid)}
    return Q(link_key__in=links) | Q(guid_key__in=guids)


def _elsewhere(blog: Blog, added: Stored, edited: Stored) -> list[Any]:
    related = _sharing_a_key([*added, *edited]) | Q(copy_of__in=[post.pk for post, _ in edited])
    return sorted(as_candidates(related & ~Q(blog=blog.pk)))


def _keep_out_of_view(blog: Blog, copies: list[Post], log: Recorder) -> None:
    """A new copy of a hidden article is never public, and never logged."""
    if not copies:
        return
    originals = Post.objects.filter(pk__in=[post.copy_of for post in copies]).only("state", "state_before_hiding")
    taken_down = {post.pk for post in originals if articles.is_taken_down(post)}
    if hidden := [post for post in copies if post.copy_of in taken_down]:
        for post in hidden:
            log.gains.subtract(post)
            save_fields(
                post, state=Post.State.HIDDEN, state_before_hiding=post.state, visible=False, hidden_as_copy=True
            )
        log.forget_posts({post.pk for post in hidden})
        visibility.recount(blog)
