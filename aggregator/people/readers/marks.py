"""Marks posts read or unread, and tells a reader's devices which marks have changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.db.lookups import among
from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.core.parameters import MAX_VALUES
from aggregator.models import Blog, Mark, Post, Reader
from aggregator.people.readers import listing_marks
from aggregator.people.readers.mark_folding import fold_if_due
from aggregator.people.readers.mark_planning import plan_marks
from aggregator.people.readers.mark_storage import MarksByBlog, save_marks
from aggregator.people.readers.syncing import planned, rows_since
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.read_state import BlogMarks

POSTS_PER_TRANSACTION = 5000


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
    at: datetime | None = None,
) -> None:
    """Marks some posts, a blog's posts, or everything that the listing with this filter holds.

    `at` is the time of a mark that was made offline. Such a mark leaves alone the posts that have been marked since.
    """
    if up_to and blog is None and not everything:
        raise Invalid("up_to", "this goes with a blog, or with all")
    if filter is not None and not everything:
        raise Invalid("filter", "this goes with all")
    targets_given = [posts is not None, blog is not None, everything]
    has_too_many_posts = posts is not None and len(posts) > MAX_VALUES
    if targets_given.count(True) != 1 or has_too_many_posts:
        raise Invalid("posts", f"give just one of these: up to {MAX_VALUES} posts, a blog, or all")
    if posts is not None:
        mark_posts(reader, posts, read=read, at=at)
    elif everything:
        mark_listing(reader, PostFilter.parse(filter or {}), read=read, up_to=up_to, at=at, found_by=at)
    elif blog is not None and Blog.objects.public().filter(pk=blog).exists():
        mark_listing(reader, PostFilter(blog=(blog,)), read=read, up_to=up_to, at=at, found_by=at)
    else:
        raise Invalid("blog", "there is no such blog", Code.NOT_FOUND)


def mark_posts(reader: Reader, post_ids: Sequence[int], *, read: bool, at: datetime | None = None) -> None:
    """Marks single posts. Unknown ids are skipped, since an offline device may mark a post that has been removed."""
    made_at = _time_made(at)
    for start in range(0, len(post_ids), POSTS_PER_TRANSACTION):
        batch = post_ids[start : start + POSTS_PER_TRANSACTION]
        posts = Post.objects.public().filter(among(batch))
        fold_if_due(reader)
        with planned(reader, partial(_plan_own_marks, reader, posts, read, at)) as (changes, numbers):
            save_marks(reader, changes, numbers, times=dict.fromkeys(batch, made_at))


def mark_listing(
    reader: Reader,
    asked: PostFilter,
    *,
    read: bool,
    up_to: str = "",
    at: datetime | None = None,
    found_by: datetime | None = None,
) -> None:
    """Marks a listing's posts, except those that came after the change cursor `up_to` or after the time `found_by`."""
    listing_mark = listing_marks.describe(
        reader, asked, read=read, made_at=_time_made(at), up_to=up_to, found_by=found_by
    )
    posts = Post.objects.public().filter(listing_marks.is_covered_by(listing_mark))

    def plan() -> MarksByBlog:
        return plan_marks(reader, _open_to_change(posts, reader, read, at), read)

    fold_if_due(reader)
    with planned(reader, plan) as (changes, numbers):
        save_marks(reader, changes, numbers, times={})
        listing_marks.remember(listing_mark)


def marks_since(reader: Reader, since: str) -> ReadMarks:
    """Returns the marks that have changed since a cursor, or with no cursor every mark."""
    changed = rows_since(reader, since, marks=reader.marks.all())
    return ReadMarks(as_read_marks(changed.marks), changed.cursor, changed.more)


def as_read_marks(rows: Iterable[Mark]) -> list[ReadMark]:
    return [ReadMark(row.blog_id, row.post_id, row.up_to_post, row.read) for row in rows]


def _time_made(at: datetime | None) -> datetime:
    """Takes a time that is still to come as the present, so that a wrong clock cannot win over every later mark."""
    now = timezone.now()
    return min(at, now) if at else now


def _open_to_change(posts: QuerySet[Post], reader: Reader, read: bool, at: datetime | None) -> QuerySet[Post]:
    if at is None:
        return posts
    return listing_marks.not_marked_since(posts, reader, read=read, moment=at)


def _plan_own_marks(reader: Reader, posts: QuerySet[Post], read: bool, at: datetime | None) -> MarksByBlog:
    changes: MarksByBlog = defaultdict(BlogMarks)
    for blog_id, post_id in _open_to_change(posts, reader, read, at).values_list("blog", "pk"):
        changes[blog_id].posts[post_id] = read
    return changes
