"""Noticing that two blogs carry the same article."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import Q

from aggregator.identity.matching import same_article
from aggregator.identity.planning import Incoming
from aggregator.identity.traits import Traits, is_global
from aggregator.ingest.comparing import as_candidates, trait_sources
from aggregator.models import Blog, Post


def link_copies(blog: Blog, added: Sequence[tuple[Post, Incoming]]) -> None:
    """Marks new posts that another blog's feed brought first.

    It runs while the change log is locked, so of two blogs that are stored at once, the second sees the first.
    """
    if not added:
        return
    links = {post.link_key for post, _ in added} - {0}
    guids = {post.guid_key for post, item in added if is_global(item.traits.guid)}
    elsewhere = Post.objects.filter(Q(link_key__in=links) | Q(guid_key__in=guids)).exclude(blog=blog)
    by_key: dict[int, list[Any]] = {}
    for row in sorted(as_candidates(elsewhere)):
        for key in {row.link_key, row.guid_key} - {0}:
            by_key.setdefault(key, []).append(row)
    traits_of = cache(Traits.of)
    for post, item in added:
        nearby = by_key.get(post.guid_key, [])[:20] + by_key.get(post.link_key, [])[-20:]
        if first := next((row for row in nearby if same_article(item.traits, traits_of(*trait_sources(row)))), None):
            post.copy_of = first.copy_of or first.pk
            post.save(update_fields=["copy_of"])
