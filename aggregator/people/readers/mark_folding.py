"""Keeps a reader's marks few, however many posts they mark one by one, so that marking is never refused.

Now and then the marks on single posts are folded into the marks on their blogs, which leaves every post as it was. A
reader who reads some posts and skips others for years has too many exceptions even so. The oldest posts that they
skipped then count as read, as they would in a feed reader. A post that is read never becomes unread.
"""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from django.db.models import F, Sum

from aggregator.core.db.lookups import among
from aggregator.models import Reader, Total
from aggregator.people.readers.mark_planning import (
    IdsByBlog,
    fewest_marks,
    missing_marks,
    non_public_ids_of,
    public_ids_of,
)
from aggregator.people.readers.mark_storage import MarksByBlog, load_marks, save_marks
from aggregator.people.readers.syncing import expire_cursors, planned
from aggregator.queries.read_state import BlogMarks

# Folding makes each of the reader's devices fetch all the marks again, so it waits for this many new ones.
MARKS_BETWEEN_FOLDS = 10_000
MAX_EXCEPTIONS = 40_000  # Folding leaves this many marks on single public posts, besides the latest.
MAX_POSTS_READ = 100_000  # A fold must end well within a request's deadline, however large the site is.
LATEST_KEPT = 2000  # This many of the latest marks that say read, and as many that say unread, are never folded.


class Fold(NamedTuple):
    changes: MarksByBlog
    dropped_post_ids: set[int]


def fold_if_due(reader: Reader) -> None:
    """Call this before adding marks, so that no more are added until it has succeeded."""
    post_marks = reader.marks.exclude(post=None)
    if post_marks.count() <= reader.marks_after_folding + MARKS_BETWEEN_FOLDS:
        return
    with planned(reader, partial(_plan_fold, reader)) as (fold, numbers):
        save_marks(reader, fold.changes, numbers, times={})
        if fold.dropped_post_ids:
            post_marks.filter(among(fold.dropped_post_ids, "post")).delete()
            expire_cursors(reader, "mark_floor", numbers)
        reader.marks_after_folding = post_marks.count()
        reader.save(update_fields=["marks_after_folding"])


def _plan_fold(reader: Reader) -> Fold:
    before = load_marks(reader.marks.all())
    latest_ids = _latest_marked_ids(reader)
    fold = Fold(defaultdict(BlogMarks), set())
    for blog_id, marks in _needed_marks(reader, before).items():
        old_marks = before[blog_id]
        fold.changes[blog_id] = missing_marks(marks, old_marks)
        fold.dropped_post_ids.update(old_marks.posts.keys() - marks.posts.keys() - latest_ids)
    return fold


def _needed_marks(reader: Reader, before: MarksByBlog) -> MarksByBlog:
    """Returns the fewest marks for each blog that has marks on single posts."""
    blog_ids = [blog_id for blog_id, marks in before.items() if marks.posts]
    refolded_ids = _blogs_worth_reading(before, blog_ids)
    public_ids = public_ids_of(refolded_ids)
    non_public_ids = non_public_ids_of(blog_ids)
    needed: MarksByBlog = defaultdict(BlogMarks)
    for blog_id in blog_ids:
        marks = before[blog_id]
        if blog_id in refolded_ids:
            post_ids = public_ids[blog_id] | non_public_ids[blog_id]
            is_read = {post_id: marks.is_read(post_id) for post_id in post_ids}
            needed[blog_id] = fewest_marks(is_read, public_ids[blog_id])
        else:
            exceptions = {post_id: read for post_id, read in marks.posts.items() if read != marks.covers(post_id)}
            needed[blog_id] = BlogMarks(marks.up_to_post or 0, exceptions)
    # An archived post is read whatever its blog's mark says, so only a mark of its own can keep it unread.
    for blog_id, post_id in reader.marks.filter(read=False, post__archived=True).values_list("blog", "post"):
        needed[blog_id].posts[post_id] = False
    _give_up_oldest_exceptions(needed, non_public_ids)
    return needed


def _blogs_worth_reading(before: MarksByBlog, blog_ids: list[int]) -> set[int]:
    """Chooses the blogs whose own marks may move: those with the most marks for their size, as far as time allows."""
    totals = Total.objects.filter(among(blog_ids, "blog"), kind=Total.Kind.POSTS, at=0, key="")
    sizes = dict.fromkeys(blog_ids, 0) | dict(totals.values_list("blog").annotate(size=Sum(F("count") - F("archived"))))
    chosen = set()
    posts_left = MAX_POSTS_READ
    for blog_id in sorted(sizes, key=lambda blog_id: sizes[blog_id] / len(before[blog_id].posts)):
        if sizes[blog_id] <= posts_left:
            chosen.add(blog_id)
            posts_left -= sizes[blog_id]
    return chosen


def _give_up_oldest_exceptions(needed: MarksByBlog, non_public_ids: IdsByBlog) -> None:
    """Moves the blogs' marks forward, over the oldest exceptions, until few enough are left."""
    exceptions = [
        (post_id, blog_id)
        for blog_id, marks in needed.items()
        for post_id in marks.posts.keys() - non_public_ids[blog_id]
    ]
    for post_id, blog_id in sorted(exceptions, reverse=True)[MAX_EXCEPTIONS:]:
        marks = needed[blog_id]
        del marks.posts[post_id]
        marks.up_to_post = max(marks.up_to_post or 0, post_id)


def _latest_marked_ids(reader: Reader) -> set[int]:
    """Returns the posts whose marks must keep their times, since a mark that was made offline may yet dispute them.

    Those that say unread are counted apart, so that a post which was kept for later outlasts years of reading.
    """
    latest_first = reader.marks.exclude(made_at=None).order_by("-made_at", "-number").values_list("post", flat=True)
    return {*latest_first.filter(read=True)[:LATEST_KEPT], *latest_first.filter(read=False)[:LATEST_KEPT]}
