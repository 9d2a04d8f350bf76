"""Noticing that two blogs carry the same article."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import Q

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.db.prepared import exists
from aggregator.intake.ingest.comparing import as_candidates, trait_sources
from aggregator.intake.ingest.writing import PostWriter
from aggregator.models import Post
from aggregator.rules.identity.matching import same_article
from aggregator.rules.identity.traits import Traits, is_global
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import takedowns


def link_copies(writer: PostWriter, log: Recorder) -> list[int]:
    """Joins the posts just written to other blogs' articles, and gives those that `articles.reconcile` has to look at.

    It locks the change log first, so of two blogs that are stored at once, the second sees the first.
    """
    if not (written := [*writer.added, *writer.edited]):
        return []
    log.lock()
    related = takedowns.sharing_a_name([post for post, _ in written])
    related |= Q(copy_of__in=[post.pk for post, _ in writer.edited])
    elsewhere = sorted(as_candidates(related & ~Q(blog=writer.blog.pk)))
    by_key: dict[int, list[Any]] = {}
    for row in elsewhere:
        for key in {row.link_key, row.guid_key} - {0}:
            by_key.setdefault(key, []).append(row)
    originals, traits_of = {row.copy_of for row in elsewhere}, cache(Traits.of)
    unsettled = []
    for post, item in written:
        nearby = by_key.get(post.guid_key, [])[:20] + by_key.get(post.link_key, [])[-20:]
        is_linked = post.copy_of or post.pk in originals
        same = (row for row in nearby if same_article(item.traits, traits_of(*trait_sources(row))))
        if not is_linked and (first := next(same, None)):
            save_fields(post, copy_of=first.copy_of or first.pk)
        was_just_taken_down = any(row.state in (Post.State.HIDDEN, Post.State.ERASED) for row in nearby)
        if is_linked or post.copy_of or post.takedown_id or was_just_taken_down or post.pk in writer.near_takedowns:
            unsettled.append(post.pk)
    takedowns.queue_for_reconciling(unsettled)
    return unsettled


def may_have_copies(writers: Sequence[PostWriter], log: Recorder) -> bool:
    """For the new posts of several blogs: whether any shares its link or its guid with another post or a takedown."""
    if not (added := [post for writer in writers for post, _ in writer.added]):
        return False
    log.lock()
    if takedowns.near(added):
        return True
    holders = Counter[int]()
    for post in added:
        holders.update({post.link_key, post.guid_key if is_global(post.guid) else 0} - {0})
    if max(holders.values(), default=0) > 1:
        return True
    return exists(Post, takedowns.sharing_a_name(added), ~Q(pk__in=[post.pk for post in added]))
