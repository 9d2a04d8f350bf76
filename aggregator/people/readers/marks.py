"""Marks posts read or unread, and tells a reader's devices which marks have changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.errors import Invalid
from aggregator.core.parameters import MAX_VALUES
from aggregator.models import Blog, Change, Post, Reader
from aggregator.people.readers.mark_planning import plan_marks
from aggregator.people.readers.mark_storage import MarksByBlog, keep_within_limits, save_marks
from aggregator.people.readers.syncing import locked_reader, numbering, rows_since
from aggregator.queries.listings.conditions import conditions_of, with_saved_list
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.read_state import BlogMarks
from aggregator.queries.search import filtering
from aggregator.store.changelog import cursors
from aggregator.store.changelog.recording import current_log


@dataclass(frozen=True)
class ReadMark:
    blog: int
    post: int | None
    up_to_post: int | None
    read: bool


@dataclass(frozen=True)
class ReadMarks:
    results: list[ReadMark]
    cursor: str
    more: bool


def mark(
    reader: Reader,
    *,
    read: bool,
    posts: Sequence[int] | None = None,
    blog: int | None = None,
    everything: bool = False,
    filter: Mapping[str, Any] | None = None,
    up_to: str = "",
) -> None:
    """Marks some posts, a blog's posts, or everything that the listing with this filter holds."""
    if up_to and blog is None and not everything:
        raise Invalid("up_to", "this goes with a blog, or with all")
    if filter is not None and not everything:
        raise Invalid("filter", "this goes with all")
    targets_given = [posts is not None, blog is not None, everything]
    has_too_many_posts = posts is not None and len(posts) > MAX_VALUES
    if targets_given.count(True) != 1 or has_too_many_posts:
        raise Invalid("posts", f"give just one of these: up to {MAX_VALUES} posts, a blog, or all")
    if posts is not None:
        _mark_posts(reader, posts, read)
    elif everything:
        _mark_many(reader, _posts_in_listing(reader, PostFilter.parse(filter or {}), up_to), read)
    elif blog is not None and Blog.objects.public().filter(pk=blog).exists():
        _mark_many(reader, _posts_in_listing(reader, PostFilter(blog=(blog,)), up_to), read)
    else:
        raise Invalid("blog", "there is no such blog")


def marks_since(reader: Reader, since: str) -> ReadMarks:
    """Returns the marks that have changed since a cursor, or with no cursor every mark."""
    rows, cursor, more = rows_since(reader, reader.marks.all(), "mark_floor", since)
    return ReadMarks([ReadMark(row.blog_id, row.post_id, row.up_to_post, row.read) for row in rows], cursor, more)


def _mark_posts(reader: Reader, post_ids: Sequence[int], read: bool) -> None:
    """Marks single posts. Unknown ids are skipped, since an offline device may mark a post that has been removed."""
    changes: MarksByBlog = defaultdict(BlogMarks)
    for blog_id, post_id in Post.objects.public().filter(pk__in=post_ids).values_list("blog", "pk"):
        changes[blog_id].posts[post_id] = read
    _save(reader, changes)


def _posts_in_listing(reader: Reader, asked: PostFilter, up_to: str) -> QuerySet[Post]:
    """Returns a listing's posts, except those that became public after the change cursor `up_to`.

    A listing shows one post for all the matching copies of an article, so all of those copies are returned. `unread` is
    ignored, so that the filter which marked some posts read still finds them for an undo.
    """
    filters = [replace(post_filter, unread=False) for post_filter in with_saved_list(asked, reader)]
    conditions = conditions_of(filters, reader, timezone.now())
    posts = Post.objects.public().filter(conditions.without_search())
    if conditions.search:
        posts = posts.filter(filtering.by_index(conditions.search))
    if up_to:
        number = cursors.change_number(up_to, current_log(), "up_to")
        later = Change.objects.filter(number__gt=number, type=Change.Type.POST_CREATED)
        posts = posts.exclude(pk__in=later.values("object_id"))
    return posts


def _mark_many(reader: Reader, chosen: QuerySet[Post], read: bool) -> None:
    """Plans and saves the marks for the chosen posts.

    Planning may read many posts, so it holds no lock. It is done again if another device wrote in the meantime.
    """
    last_mark_when_planned = reader.last_mark
    while True:
        changes = plan_marks(reader, chosen, read)
        with transaction.atomic():
            last_mark = locked_reader(reader).last_mark
            if last_mark == last_mark_when_planned:
                _save(reader, changes)
                return
        last_mark_when_planned = last_mark


def _save(reader: Reader, changes: MarksByBlog) -> None:
    with numbering(reader) as numbers:
        marks_before = reader.marks.exclude(post=None).count()
        save_marks(reader, changes, numbers)
        # Posts that become public can put a reader over the limit, so a write that adds no marks is always allowed.
        if reader.marks.exclude(post=None).count() > marks_before:
            keep_within_limits(reader, numbers)
