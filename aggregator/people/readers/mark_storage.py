"""Loading and saving a reader's marks, and bounding how many it has.

A post is read if its own mark says so; with no mark of its own, if it is `archived`, or its id is at most its blog's
`up_to_post`. Devices work that out for themselves, and `is_read_by` does in a query.
"""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Q

from aggregator.core.db.bulk_rows import insert_values
from aggregator.core.db.lookups import among
from aggregator.core.errors import Conflict
from aggregator.models import Mark, Post, Reader
from aggregator.people.readers.syncing import start_devices_over
from aggregator.queries.read_state import BlogMarks, is_read_by_default

MOST_MARKS = 10_000  # on single public posts, for each reader
MOST_OUT_OF_VIEW = 50_000  # marks on single posts that are not public; those of the newest posts are kept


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
    existing = set(Post.objects.filter(among(post_ids)).values_list("pk", flat=True))

    def row(blog_id: int, post_id: int | None, up_to_post: int | None, read: bool) -> dict[str, int | None]:
        mark = {"blog_id": blog_id, "post_id": post_id, "up_to_post": up_to_post, "read": read}
        return {"reader_id": reader.pk, "number": next(numbers), **mark}

    rows = []
    for blog_id, marks in changes.items():
        if marks.up_to_post is not None:
            rows.append(row(blog_id, None, marks.up_to_post, marks.up_to_post > 0))
        rows += [row(blog_id, post_id, None, read) for post_id, read in marks.posts.items() if post_id in existing]
    insert_values(Mark, rows)


def keep_within_limits(reader: Reader, numbers: Iterator[int]) -> None:
    """Makes room where the reader has too many marks, or else refuses, which undoes the caller's transaction."""
    own = reader.marks.exclude(post=None)
    in_view = own.filter(post__visible=True)
    total = own.count()
    if total <= MOST_MARKS:
        return
    if total <= MOST_MARKS + MOST_OUT_OF_VIEW and in_view.count() <= MOST_MARKS:
        return
    _drop_needless_marks(reader)
    refuse_too_many(in_view.count())
    oldest = own.filter(post__visible=False).order_by("-post_id").values("pk")[MOST_OUT_OF_VIEW:]
    own.filter(pk__in=oldest).delete()
    start_devices_over(reader, reader.marks.all(), "mark_floor", numbers)


def refuse_too_many(marks_in_view: int) -> None:
    if marks_in_view > MOST_MARKS:
        raise Conflict(f"A reader may mark {MOST_MARKS} single posts. Marking a blog read frees its marks.")


def _drop_needless_marks(reader: Reader) -> None:
    """Drops the marks that only repeat what their blog's mark says."""
    covered = is_read_by_default(reader.pk, prefix="post__")
    reader.marks.exclude(post=None).filter(Q(covered, read=True) | Q(~covered, read=False)).delete()
