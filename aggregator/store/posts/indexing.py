"""Keeps the rows by which posts are found, which are their labels and their search text."""

from collections.abc import Sequence
from typing import Any

from django.db import connections

from aggregator.core.addresses import comparable_url, host_of
from aggregator.core.db.bulk_rows import insert_values, update_rows
from aggregator.core.words import fold, fold_label
from aggregator.models import Blog, Label, Post, SearchText
from aggregator.rules.terms.search_text import SearchedColumns, blog_words, searchable
from aggregator.store.posts import page_texts

# `written` reads these columns.
SEARCHED_COLUMNS = ("title", "author", "tags", "content_html", "language", "feed_values")


def tag_key(tag: str) -> str:
    return f"tag:{fold_label(tag)}"


def category_key(slug: str) -> str:
    return f"category:{slug}"


def author_key(name: str) -> str:
    return f"author:{fold_label(name)}"


def written(post: Post, page_text: str) -> SearchedColumns:
    """Of a post's page, only the article is searched. A byline and keywords are often the same all over a site."""
    author = post.feed_value("author")
    return SearchedColumns(post.title, author, post.feed_value("tags"), post.content_html, post.language, page_text)


def words_of(post: Post) -> str:
    # A page that has more than the feed always changes a field, so most posts need no query.
    page_text = page_texts.texts_of([post.pk]).get(post.pk, "") if post.feed_values else ""
    return written(post, page_text).words()


def prepare_for_bulk_indexing() -> None:
    """Prepares this connection for storing many posts. Only a command should call it, for its own connection.

    PostgreSQL then lets four times as many words wait for the full-text index, and merges them in more cheaply.
    Every search has to go through the words that wait, until another connection merges what is left.

    SQLite then holds a transaction's pages in memory until it commits, and lets more commits gather in its log before
    it copies them into the database. So a page that many posts touch is written far fewer times.
    """
    connection: Any = connections["default"]
    if connection.vendor == "postgresql":
        connection.local_settings |= {"gin_pending_list_limit": "16MB", "work_mem": "32MB"}
    else:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA cache_size=-32000")  # kilobytes
            cursor.execute("PRAGMA wal_autocheckpoint=15000")  # pages, which keeps the log within its size limit


def index(posts: Sequence[tuple[Post, str]]) -> None:
    """Indexes posts that are not yet indexed. Each comes with its searchable words, and with its blog loaded."""
    _add_labels([post for post, _ in posts])
    blogs = {post.blog for post, _ in posts}
    names = {blog.pk: searchable(blog.name) for blog in blogs}
    rows = [{"post_id": post.pk, "words": f"{words}|{names[post.blog_id]}"} for post, words in posts]
    insert_values(SearchText, rows)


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
    authors = [name for name in post.author.split(",") if fold_label(name)]
    return {*map(tag_key, post.tags), *map(category_key, post.categories), *map(author_key, authors)}


def index_new_name(blog: Blog, post_ids: list[int]) -> None:
    """Puts the blog's present name into the search text of these posts, where it follows the last "|"."""
    name = searchable(blog.name)
    changed = []
    for row in SearchText.objects.filter(post__in=post_ids):
        own_words, _, old_name = row.words.rpartition("|")
        if old_name != name:
            row.words = f"{own_words}|{name}"
            changed.append(row)
    update_rows(changed, ["words"])


def blog_fields(blog: Blog) -> dict[str, str]:
    """Returns the fields by which the directory sorts and finds a blog."""
    site_address, _, _ = comparable_url(blog.url).partition("?")
    addresses = [site_address, host_of(blog.feed_url)]  # The rest of a feed's address may be a secret.
    words = blog_words(blog.name, blog.description, addresses, blog.language)
    return {"sort_name": fold(blog.name)[: Blog.MAX_NAME_LENGTH], "words": words}
