"""Keeping the rows by which posts are found: labels and search text."""

from collections.abc import Sequence
from typing import Any

from django.db import connections

from aggregator.core.addresses import host_of
from aggregator.core.db.bulk_rows import insert_values, update_rows
from aggregator.core.words import fold, label
from aggregator.models import Blog, Label, Post, SearchText
from aggregator.rules.terms.search_text import Written, searchable


def tag_key(tag: str) -> str:
    return f"tag:{label(tag)}"


def category_key(slug: str) -> str:
    return f"category:{slug}"


def author_key(name: str) -> str:
    return f"author:{label(name)}"


def written(post: Post) -> Written:
    return Written(*(getattr(post, name) for name in Written._fields))


def words_of(post: Post) -> str:
    return written(post).words()


def expect_many() -> None:
    """PostgreSQL then lets four times as many words wait for its index, which makes merging them in a third cheaper.

    Every search goes through those that wait, so this is for a command's own connection. Any other merges what is left.
    """
    connection: Any = connections["default"]
    if connection.vendor == "postgresql":
        connection.local_settings |= {"gin_pending_list_limit": "16MB", "work_mem": "32MB"}


def index(posts: Sequence[tuple[Post, str]]) -> None:
    """Indexes posts that are not yet indexed, each given with its `post_words` and holding its blog."""
    _add_labels([post for post, _ in posts])
    names = {blog: searchable(blog.name) for blog in {post.blog for post, _ in posts}}
    insert_values(SearchText, [{"post_id": post.pk, "words": f"{words}|{names[post.blog]}"} for post, words in posts])


def reindex(posts: Sequence[tuple[Post, str]]) -> None:
    if ids := [post.pk for post, _ in posts]:
        Label.objects.filter(post__in=ids).delete()
        SearchText.objects.filter(post__in=ids).delete()
        index(posts)


def relabel(posts: Sequence[Post]) -> None:
    if posts:
        Label.objects.filter(post__in=[post.pk for post in posts]).delete()
        _add_labels(posts)


def _add_labels(posts: Sequence[Post]) -> None:
    rows = [{"post_id": post.pk, "key": key, "listed_at": post.listed_at} for post in posts for key in _keys(post)]
    insert_values(Label, rows)


def _keys(post: Post) -> set[str]:
    authors = filter(label, post.author.split(","))
    return {*map(tag_key, post.tags), *map(category_key, post.categories), *map(author_key, authors)}


def index_new_name(blog: Blog, post_ids: list[int]) -> None:
    name, changed = searchable(blog.name), []
    for row in SearchText.objects.filter(post__in=post_ids):
        own_words, _, old_name = row.words.rpartition("|")
        if old_name != name:
            row.words = f"{own_words}|{name}"
            changed.append(row)
    update_rows(changed, ["words"])


def blog_fields(blog: Blog) -> dict[str, str]:
    """By which it is sorted and found."""
    words = searchable(blog.name, blog.description, host_of(blog.url), host_of(blog.feed_url))
    return {"sort_name": fold(blog.name)[:300], "words": words}
