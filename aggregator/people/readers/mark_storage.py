"""Loads and saves a reader's marks, and limits how many there are. `queries/read_state.py` says what they mean."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Q

from aggregator.core.db.bulk_rows import insert_values
from aggregator.core.db.lookups import among
from aggregator.core.errors import Conflict
from aggregator.models import Mark, Post, Reader
from aggregator.people.readers.syncing import expire_cursors
from aggregator.queries.read_state import BlogMarks, is_read_by_default

# These limit one reader's marks on single posts. Beyond the second limit, only those on the newest posts are kept.
MAX_PUBLIC_MARKS = 10_000
MAX_NON_PUBLIC_MARKS = 50_000

MarksByBlog = defaultdict[int, BlogMarks]


def load_marks(reader: Reader) -> MarksByBlog:
    found: MarksByBlog = defaultdict(BlogMarks)
    for blog_id, post_id, up_to_post, read in reader.marks.values_list("blog", "post", "up_to_post", "read"):
        if post_id is None:
            found[blog_id].up_to_post = up_to_post
        else:
            found[blog_id].posts[post_id] = read
    return found


def save_marks(reader: Reader, changes: MarksByBlog, numbers: Iterator[int]) -> None:
    """Stores these marks in place of the reader's marks on the same posts and blogs."""
    blog_ids = [blog_id for blog_id, marks in changes.items() if marks.up_to_post is not None]
    post_ids = [post_id for marks in changes.values() for post_id in marks.posts]
    reader.marks.filter(among(blog_ids, "blog"), post=None).delete()
    reader.marks.filter(among(post_ids, "post")).delete()
    # A post may have been deleted since the changes were worked out.
    existing_ids = set(Post.objects.filter(among(post_ids)).values_list("pk", flat=True))

    def new_row(blog_id: int, read: bool, post_id: int | None = None, up_to_post: int | None = None) -> dict[str, Any]:
        return {
            "reader_id": reader.pk,
            "number": next(numbers),
            "blog_id": blog_id,
            "post_id": post_id,
            "up_to_post": up_to_post,
            "read": read,
        }

    rows = []
    for blog_id, marks in changes.items():
        if marks.up_to_post is not None:
            rows.append(new_row(blog_id, read=marks.up_to_post > 0, up_to_post=marks.up_to_post))
        for post_id, read in marks.posts.items():
            if post_id in existing_ids:
                rows.append(new_row(blog_id, read=read, post_id=post_id))
    insert_values(Mark, rows)  # With `bulk_create`, a request that writes thousands of marks takes twice as long.


def keep_within_limits(reader: Reader, numbers: Iterator[int]) -> None:
    """Makes room if the reader has too many marks, or else raises Conflict, which undoes the caller's transaction."""
    post_marks = reader.marks.exclude(post=None)
    public_marks = post_marks.filter(post__visible=True)
    total = post_marks.count()
    if total <= MAX_PUBLIC_MARKS:
        return
    if total <= MAX_PUBLIC_MARKS + MAX_NON_PUBLIC_MARKS and public_marks.count() <= MAX_PUBLIC_MARKS:
        return
    _drop_needless_marks(reader)
    refuse_too_many(public_marks.count())
    oldest = post_marks.filter(post__visible=False).order_by("-post_id").values("pk")[MAX_NON_PUBLIC_MARKS:]
    post_marks.filter(pk__in=oldest).delete()
    expire_cursors(reader, reader.marks.all(), "mark_floor", numbers)


def refuse_too_many(public_mark_count: int) -> None:
    if public_mark_count > MAX_PUBLIC_MARKS:
        raise Conflict(f"A reader may mark {MAX_PUBLIC_MARKS} single posts. Marking a blog read frees its marks.")


def _drop_needless_marks(reader: Reader) -> None:
    """Deletes the marks on single posts that only say what would be true without them."""
    read_by_default = is_read_by_default(reader.pk, prefix="post__")
    is_needless = Q(read_by_default, read=True) | Q(~read_by_default, read=False)
    reader.marks.exclude(post=None).filter(is_needless).delete()
