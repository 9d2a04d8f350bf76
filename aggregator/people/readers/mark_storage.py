"""Loads and saves a reader's marks. `queries/read_state.py` says what they mean."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from aggregator.core.db.bulk_rows import insert_values
from aggregator.core.db.lookups import among
from aggregator.models import Mark, Post, Reader
from aggregator.queries.read_state import BlogMarks

MarksByBlog = defaultdict[int, BlogMarks]


def load_marks(marks: QuerySet[Mark]) -> MarksByBlog:
    found: MarksByBlog = defaultdict(BlogMarks)
    for blog_id, post_id, up_to_post, read in marks.values_list("blog", "post", "up_to_post", "read"):
        if post_id is None:
            found[blog_id].up_to_post = up_to_post
        else:
            found[blog_id].posts[post_id] = read
    return found


def save_marks(reader: Reader, changes: MarksByBlog, numbers: Iterator[int], times: Mapping[int, datetime]) -> None:
    """Stores these marks in place of the reader's marks on the same posts and blogs.

    `times` says, by the ids of posts, when the reader made those marks that were not worked out from others.
    """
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
            "made_at": times.get(post_id) if post_id else None,
        }

    rows = []
    for blog_id, marks in changes.items():
        if marks.up_to_post is not None:
            rows.append(new_row(blog_id, read=marks.up_to_post > 0, up_to_post=marks.up_to_post))
        for post_id, read in marks.posts.items():
            if post_id in existing_ids:
                rows.append(new_row(blog_id, read=read, post_id=post_id))
    insert_values(Mark, rows)  # With `bulk_create`, a request that writes thousands of marks takes twice as long.
