"""Reads the names of many blogs' groups in one query."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from aggregator.core.db.prepared import prepared
from aggregator.models import Blog, Post

NamesByBlog = defaultdict[int, list[str]]


def group_names_of(blogs: QuerySet[Blog]) -> NamesByBlog:
    return _by_blog(_memberships_of(blogs))


def group_names_for_posts(post_ids: Sequence[int]) -> NamesByBlog:
    """Returns the names for the blogs that have these posts."""
    return _by_blog(_memberships_for_posts(list(post_ids)))


def _memberships_of(blogs: QuerySet[Any]) -> QuerySet[Any, tuple[int, str]]:
    memberships = Blog.groups.through.objects.filter(blog__in=blogs)
    return memberships.order_by("group__key").values_list("blog", "group__name")


@prepared
def _memberships_for_posts(post_ids: list[int]) -> QuerySet[Any, tuple[int, str]]:
    """An app asks this with each batch of posts. Through the ORM, a batch takes a seventh longer."""
    return _memberships_of(Post.objects.filter(pk__in=post_ids).values("blog"))


def _by_blog(memberships: Iterable[tuple[int, str]]) -> NamesByBlog:
    found = defaultdict(list)
    for blog_id, group_name in memberships:
        found[blog_id].append(group_name)
    return found
