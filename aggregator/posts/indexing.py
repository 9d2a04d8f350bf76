"""Keeping the rows by which posts are found: labels and search text."""

from collections.abc import Sequence

from aggregator.core.bulk_rows import insert_rows, update_rows
from aggregator.core.words import label, searchable
from aggregator.models import Blog, Label, Post, SearchText


def tag_key(tag: str) -> str:
    return f"tag:{label(tag)}"


def category_key(slug: str) -> str:
    return f"category:{slug}"


def index(posts: Sequence[tuple[Post, str]], blog: Blog) -> None:
    """Indexes posts that are not yet indexed, each given with its `post_words`."""
    add_labels([post for post, _ in posts])
    name = searchable(blog.name)
    insert_rows([SearchText(post_id=post.pk, words=f"{words}|{name}") for post, words in posts])


def reindex(posts: Sequence[tuple[Post, str]], blog: Blog) -> None:
    if ids := [post.pk for post, _ in posts]:
        Label.objects.filter(post__in=ids).delete()
        SearchText.objects.filter(post__in=ids).delete()
        index(posts, blog)


def add_labels(posts: Sequence[Post]) -> None:
    insert_rows(
        [
            Label(post_id=post.pk, key=key, listed_at=post.listed_at)
            for post in posts
            for key in {*map(tag_key, post.tags), *map(category_key, post.categories)}
        ]
    )


def index_new_name(blog: Blog) -> None:
    ids = list(blog.posts.values_list("pk", flat=True))
    for start in range(0, len(ids), 500):
        rows = list(SearchText.objects.filter(post__in=ids[start : start + 500]))
        for row in rows:
            row.words = f"{row.words.rpartition('|')[0]}|{searchable(blog.name)}"
        update_rows(rows, ["words"])
