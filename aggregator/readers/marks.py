"""What a reader has read.

A post is read if its own mark says so; with no mark of its own, if it is `archived`, or its id is at most its blog's
`up_to_post`. Each mark is a present fact rather than an event, so a device that applies them in any order arrives at
the same state.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q

from aggregator.changelog import cursors
from aggregator.changelog.recording import current_log
from aggregator.core.bulk_rows import update_rows
from aggregator.core.errors import Conflict, Expired, Invalid
from aggregator.core.parameters import MOST_VALUES
from aggregator.models import Blog, Change, Mark, Post, Reader

MOST_MARKS = 10_000  # on single posts, for each reader
PAGE = 1000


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
    reader: Reader, *, read: bool, posts: Sequence[int] | None = None, blog: int | None = None, up_to: str = ""
) -> None:
    if up_to and blog is None:
        raise Invalid("up_to", "this goes with a blog")
    if posts is not None and blog is None and len(posts) <= MOST_VALUES:
        _mark_posts(reader, posts, read)
    elif blog is not None and posts is None:
        _mark_blog(reader, blog, up_to, read)
    else:
        raise Invalid("posts", f"give either up to {MOST_VALUES} posts or a blog")


def _mark_posts(reader: Reader, post_ids: Sequence[int], read: bool) -> None:
    """Ids that name no public post are passed over: an offline device may mark what has since been removed."""
    with _numbering(reader) as numbers:
        posts = Post.objects.public().filter(pk__in=post_ids).values_list("pk", "blog")
        Mark.objects.bulk_create(
            [Mark(reader=reader, number=next(numbers), blog_id=blog, post_id=pk, read=read) for pk, blog in posts],
            update_conflicts=True,
            unique_fields=["reader", "post"],
            update_fields=["number", "read"],
        )
        if reader.marks.exclude(post=None).count() > MOST_MARKS:
            _make_room(reader, numbers)


def _mark_blog(reader: Reader, blog_id: int, up_to: str, read: bool) -> None:
    """The posts that had arrived by the change cursor `up_to`, or by now. Unread also takes back the blog's mark."""
    if not Blog.objects.public().filter(pk=blog_id).exists():
        raise Invalid("blog", "there is no such blog")
    last = _last_post(blog_id, up_to)
    with _numbering(reader) as numbers:
        mark = reader.marks.filter(blog=blog_id, post=None).first() or Mark(reader=reader, blog_id=blog_id)
        mark.up_to_post = max(last, mark.up_to_post or 0) if read else 0
        mark.read, mark.number = read, next(numbers)
        mark.save()
        contrary = reader.marks.filter(post__lte=last, blog=blog_id).exclude(read=read)
        for own in (flipped := list(contrary)):
            own.read, own.number = read, next(numbers)
        update_rows(flipped, ["read", "number"])


def marks_since(reader: Reader, since: str) -> ReadMarks:
    """With no cursor, every mark."""
    log = current_log()
    number = cursors.mark_number(since, log) if since else 0
    if since and number < reader.mark_floor:
        raise Expired("since: older marks have been merged. Forget this device's marks and ask without a cursor.")
    marks = list(reader.marks.filter(number__gt=number).order_by("number")[: PAGE + 1])
    results = [ReadMark(mark.blog_id, mark.post_id, mark.up_to_post, mark.read) for mark in marks[:PAGE]]
    more = len(marks) > PAGE
    last = marks[PAGE - 1].number if more else max(number, reader.mark_floor, *(mark.number for mark in marks))
    return ReadMarks(results, cursors.cursor(log, last), more)


@contextmanager
def _numbering(reader: Reader) -> Iterator[Iterator[int]]:
    """Numbers rise under the reader's lock. They are microseconds, so a restore can tell which its backup lacks."""
    with transaction.atomic():
        readers = Reader.objects.filter(pk=reader.pk)
        numbers = count(max(readers.select_for_update().get().last_mark + 1, time.time_ns() // 1000))
        yield numbers
        readers.update(last_mark=next(numbers))


def _last_post(blog_id: int, up_to: str) -> int:
    """A blog's posts are stored one poll at a time, so their ids rise in the order in which they arrived."""
    posts = Post.objects.public().filter(blog=blog_id)
    if up_to:
        number = cursors.change_number(up_to, current_log(), "up_to")
        later = Change.objects.filter(blog_id=blog_id, number__gt=number, type=Change.Type.POST_CREATED)
        posts = posts.exclude(pk__in=later.values("object_id"))
    return posts.aggregate(last=Max("pk", default=0))["last"]


def _make_room(reader: Reader, numbers: Iterator[int]) -> None:
    """Drops the marks that only repeat what their blog's mark says."""
    own = reader.marks.exclude(post=None)
    of_blog = reader.marks.filter(post=None, blog=OuterRef("blog"), up_to_post__gte=OuterRef("post"))
    covered = Q(Exists(of_blog)) | Q(post__archived=True)
    own.filter(Q(covered, read=True) | Q(~covered, read=False)).delete()
    if own.count() > MOST_MARKS:
        raise Conflict(f"A reader may mark {MOST_MARKS} single posts. Marking a blog read frees its marks.")
    # A device that has not seen a dropped mark may hold its opposite, so all start over; numbering the rest anew
    # keeps each page of that fresh start above the floor.
    floor, kept = next(numbers), list(reader.marks.order_by("number"))
    for mark in kept:
        mark.number = next(numbers)
    update_rows(kept, ["number"])
    Reader.objects.filter(pk=reader.pk).update(mark_floor=floor)
