"""Indexing stored posts again whenever the rules for that change. Until its turn, a post is found as it was before."""

from django.db import transaction

from aggregator.core.addresses import link_key
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.steps import run
from aggregator.models import Post
from aggregator.rules.terms import search_text
from aggregator.sandbox import lanes
from aggregator.store.changelog.catching_up import Pass
from aggregator.store.posts import batches, indexing

REINDEXING = Pass("reindexing", search_text.VERSION, 500)


def reindex_posts() -> None:
    REINDEXING.run(_reindex)


def _reindex(ids: list[int]) -> None:
    for posts in batches.with_content(Post.objects.filter(pk__in=ids), *search_text.Written._fields):
        seen = {post.pk: indexing.written(post) for post in posts}
        words = run(lanes.call(lanes.SandboxUsage(), search_text.words_of_each, seen))
        with transaction.atomic():
            # One that was edited meanwhile has been indexed with the edit.
            same = [it for it in batches.under_lock(seen, Post.objects.all()) if indexing.written(it) == seen[it.pk]]
            indexing.reindex([(post, words[post.pk]) for post in same])
            for post in same:
                save_fields(post, link_key=link_key(post.url))
            for blog in {post.blog for post in same}:
                save_fields(blog, **indexing.blog_fields(blog))
