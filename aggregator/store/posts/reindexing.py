"""Indexes stored posts and blogs again whenever the rules for indexing change.

Until the job gets to a post, the post is found by the words that it had before.
"""

from django.db import transaction

from aggregator.core.addresses import link_key
from aggregator.core.db.bulk_rows import update_changed
from aggregator.core.db.fields import assign_changed
from aggregator.core.steps import run
from aggregator.models import Blog, Post
from aggregator.rules.terms import search_text
from aggregator.sandbox import lanes
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import PostWalk
from aggregator.store.posts import batches, indexing, page_texts, sqlite_batches

POSTS_PER_STEP = 500
REINDEXING = PostWalk("reindexing", search_text.VERSION, POSTS_PER_STEP)
BLOGS_JOB = "reindexing blogs"
BLOGS_PER_TRANSACTION = 200


def reindex_posts() -> None:
    if job_state.state_of(BLOGS_JOB).get("version") != search_text.VERSION:
        _reindex_blogs()
        job_state.save_state(BLOGS_JOB, version=search_text.VERSION)
    REINDEXING.run(_reindex)


def _reindex_blogs() -> None:
    ids = list(Blog.objects.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BLOGS_PER_TRANSACTION):
        with sqlite_batches.leaving_room(), transaction.atomic():
            blogs = Blog.objects.select_for_update().filter(pk__in=ids[start : start + BLOGS_PER_TRANSACTION])
            update_changed({blog: indexing.blog_fields(blog) for blog in blogs.order_by("pk")})


def _reindex(ids: list[int]) -> None:
    for posts in batches.with_content(Post.objects.filter(pk__in=ids), *indexing.SEARCHED_COLUMNS):
        texts = _written(posts)
        words = run(lanes.call(lanes.SandboxUsage(), search_text.words_of_each, texts))
        with transaction.atomic():
            locked = batches.under_lock(texts, Post.objects.all())
            # A post that was edited meanwhile has been indexed with the edit.
            texts_now = _written(locked)
            unedited = [post for post in locked if texts_now[post.pk] == texts[post.pk]]
            indexing.reindex([(post, words[post.pk]) for post in unedited])
            for post in unedited:
                changed = assign_changed(post, link_key=link_key(post.url))
                post.save(update_fields=changed)


def _written(posts: list[Post]) -> dict[int, search_text.SearchedColumns]:
    texts = page_texts.texts_of([post.pk for post in posts])
    return {post.pk: indexing.written(post, texts.get(post.pk, "")) for post in posts}
