"""Completes a post with what its own page gave, and with the language that a person chose for it.

A post's columns hold what readers see. Where that is not what the feed gave, the feed's value is kept in
`Post.feed_values`. So a post can always be worked out again from its three sources, and forgetting one loses nothing.
"""

from collections.abc import Collection, Mapping
from typing import Any

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict
from aggregator.feeds.languages import are_lookalikes
from aggregator.models import Blog, Post, PostPage
from aggregator.models.posts import UNTRIED_IMAGE
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.posts import batches, categories, indexing, page_texts
from aggregator.store.posts.saving import save_posts

# The page gives these fields only where the feed has none.
FILLED_IN_FIELDS = ("excerpt", "author", "published_at", "tags", "image_url")
COMPLETED_FIELDS = (*FILLED_IN_FIELDS, "language", "is_summary", "reading_minutes")


def completed_fields(post: Post, from_feed: Mapping[str, Any], page: PostPage | None) -> dict[str, Any]:
    """Returns the post's `COMPLETED_FIELDS`, and the columns that follow, given the feed's values."""
    fields = {name: from_feed[name] for name in COMPLETED_FIELDS}
    if page:
        fields |= _from_page(page, fields, post.blog)
    if post.chosen_language:
        fields["language"] = post.chosen_language
    fields["feed_values"] = {name: from_feed[name] for name in COMPLETED_FIELDS if fields[name] != from_feed[name]}
    if fields["image_url"] != post.image_url:
        fields |= UNTRIED_IMAGE
    return fields


def _from_page(page: PostPage, from_feed: Mapping[str, Any], blog: Blog) -> dict[str, Any]:
    if page.has_more is None:
        return {}
    fields = {name: getattr(page, name) for name in FILLED_IN_FIELDS if not from_feed[name]}
    if page.reading_minutes is None:  # The page has no text, as when scripts fill it in.
        return fields
    fields["is_summary"] = page.has_more
    if page.has_more or not from_feed["reading_minutes"]:
        fields["reading_minutes"] = page.reading_minutes
    if page.has_more and page.language:
        fields["language"] = language_in(blog, page.language)
    return fields


def language_in(blog: Blog, detected: str) -> str:
    """Returns the language of a text in this blog. One that a person chose for the blog wins over its lookalikes."""
    if "language" in blog.chosen and are_lookalikes(detected, blog.language):
        return blog.language
    return detected


def pages_of(post_ids: Collection[int]) -> dict[int, PostPage]:
    """Returns what is needed to complete these posts, by their ids. A post whose page was never tried is left out."""
    return PostPage.objects.defer("text", "links").in_bulk(post_ids)


def complete_again(posts: list[Post], log: Recorder) -> None:
    """Works out posts of locked blogs again, after their pages or their chosen languages have changed.

    This is no edit by their authors, so `updated_at` stays.
    """
    pages = pages_of([post.pk for post in posts])
    category_rules = categories.current_rules()
    edits = {}
    for post in posts:
        from_feed = {name: post.feed_value(name) for name in COMPLETED_FIELDS}
        fields = completed_fields(post, from_feed, pages.get(post.pk))
        slugs, source = category_rules.categorise(fields["tags"], post.blog, categories.categorisation_of(post))
        edits[post] = fields | {"categories": slugs, "category_source": source}
    save_posts(edits, log)
    _index_and_log(posts, log)


def _index_and_log(posts: list[Post], log: Recorder) -> None:
    texts = page_texts.texts_of([post.pk for post in posts])
    indexing.reindex([(post, indexing.written(post, texts.get(post.pk, "")).words()) for post in posts])
    for post in posts:
        log.post_updated(post)


def forget_pages(blog: Blog, post_ids: list[int], log: Recorder) -> None:
    """Makes some posts of a locked blog what their feed gave again, as if their pages had never been read."""
    Post.objects.filter(pk__in=post_ids, page_due_at__isnull=False).update(page_due_at=None)
    completed = list(blog.posts.filter(pk__in=post_ids, page__has_more__isnull=False).order_by("pk"))
    PostPage.objects.filter(post__in=post_ids).delete()
    complete_again(completed, log)
    log.withdraws_text = log.withdraws_text or bool(completed)


def reindex_pages(blog: Blog, post_ids: list[int], log: Recorder) -> None:
    """Indexes some posts of a locked blog again, with their pages' words or without, as its `excerpt_only` says."""
    posts = list(blog.posts.filter(pk__in=post_ids, page__has_more=True).order_by("pk"))
    _index_and_log(posts, log)
    log.withdraws_text = log.withdraws_text or (bool(posts) and blog.excerpt_only)


def correct_language(post_id: int, language: str) -> None:
    """Gives a post a language that outlives every poll. An empty one takes the correction back."""
    with recording() as log:
        correct_language_in(log, post_id, language)


def correct_language_in(log: Recorder, post_id: int, language: str) -> None:
    """Does what `correct_language` does, in a transaction that the caller has opened."""
    posts = batches.under_lock([post_id], Post.objects.all())
    if not posts:
        raise Conflict("This post has been erased.", Code.POST_ERASED)
    post = posts[0]
    if post.chosen_language != language:
        post.chosen_language = language
        post.save(update_fields=["chosen_language"])
        complete_again(posts, log)
