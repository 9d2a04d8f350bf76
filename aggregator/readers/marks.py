"""What a reader has read.

A post is read if its own mark says so; with no mark of its own, if it is `archived`, or its id is at most its blog's
`up_to_post`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db.models import Exists, Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from aggregator.changelog import cursors
from aggregator.changelog.recording import current_log
from aggregator.core.bulk_rows import insert_rows, update_rows
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.parameters import MOST_VALUES
from aggregator.models import Blog, Change, Mark, Post, Reader
from aggregator.readers.syncing import numbering, rows_since, start_devices_over

MOST_MARKS = 10_000  # on single posts, for each reader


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
    up_to: str = "",
) -> None:
    if up_to and blog is None and not everything:
        raise Invalid("up_to", "this goes with a blog, or with all")
    if [posts is not None, blog is not None, everything].count(True) != 1 or len(posts or ()) > MOST_VALUES:
        raise Invalid("posts", f"give just one of these: up to {MOST_VALUES} posts, a blog, or all")
    if posts is not None:
        _mark_posts(reader, posts, read)
    elif blog is None or Blog.objects.public().filter(pk=blog).exists():
        _mark_blogs(reader, blog, up_to, read)
    else:
        raise Invalid("blog", "there is no such blog")


def _mark_posts(reader: Reader, post_ids: Sequence[int], read: bool) -> None:
    """Ids that name no public post are passed over: an offline device may mark what has since been removed."""
    with numbering(reader) as numbers:
        posts = Post.objects.public().filter(pk__in=post_ids).values_list("pk", "blog")
        Mark.objects.bulk_create(
            [Mark(reader=reader, number=next(numbers), blog_id=blog, post_id=pk, read=read) for pk, blog in posts],
            update_conflicts=True,
            unique_fields=["reader", "post"],
            update_fields=["number", "read"],
        )
        if reader.marks.exclude(post=None).count() > MOST_MARKS:
            _make_room(reader, numbers)


def _mark_blogs(reader: Reader, blog: int | None, up_to: str, read: bool) -> None:
    """The posts that had arrived by the change cursor `up_to`, or by now. Unread also takes back each blog's mark.

    One mark for the whole site would be wrong: only within a blog do ids rise in the order in which posts arrive.
    """
    last_posts = _last_posts(reader, blog, up_to)
    with numbering(reader) as numbers:
        marks = reader.marks.filter(_only(blog))
        of_blogs = {mark.blog_id: mark for mark in marks.filter(post=None)}
        if read:
            for blog_id in last_posts.keys() - of_blogs.keys():
                of_blogs[blog_id] = Mark(reader=reader, blog_id=blog_id, up_to_post=0)
        changed = [
            own for own in marks.filter(read=not read) if own.post_id and own.post_id <= last_posts.get(own.blog_id, 0)
        ]
        for blog_id, mark in of_blogs.items():
            up_to_post = max(last_posts.get(blog_id, 0), mark.up_to_post or 0) if read else 0
            if up_to_post != mark.up_to_post:
                mark.up_to_post = up_to_post
                changed.append(mark)
        for mark in changed:
            mark.read, mark.number = read, next(numbers)
        update_rows([mark for mark in changed if mark.pk], ["read", "number", "up_to_post"])
        insert_rows([mark for mark in changed if not mark.pk])


def _last_posts(reader: Reader, blog: int | None, up_to: str) -> dict[int, int]:
    """By blog, each found by one look into an index. Of archived posts, only those with a mark of their own matter."""
    posts = Post.objects.public()
    if up_to:
        number = cursors.change_number(up_to, current_log(), "up_to")
        later = Change.objects.filter(_only(blog), number__gt=number, type=Change.Type.POST_CREATED)
        posts = posts.exclude(pk__in=later.values("object_id"))
    last = posts.filter(archived=False, blog=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    arrived = Blog.objects.public().filter(_only(blog, "pk")).values_list("pk", Coalesce(Subquery(last), 0))
    marked = posts.filter(archived=True, pk__in=reader.marks.filter(_only(blog)).values("post"))
    found = [*arrived, *marked.values_list("blog").annotate(Max("pk"))]
    return dict(sorted(it for it in found if it[1]))  # of a blog's two ids, the larger comes last


def _only(blog: int | None, column: str = "blog_id") -> Q:
    return Q() if blog is None else Q(**{column: blog})


def marks_since(reader: Reader, since: str) -> ReadMarks:
    """With no cursor, every mark."""
    marks, cursor, more = rows_since(reader, reader.marks.all(), "mark_floor", since)
    return ReadMarks([ReadMark(it.blog_id, it.post_id, it.up_to_post, it.read) for it in marks], cursor, more)


def _make_room(reader: Reader, numbers: Iterator[int]) -> None:
    """Drops the marks that only repeat what their blog's mark says."""
    own = reader.marks.exclude(post=None)
    of_blog = reader.marks.filter(post=None, blog=OuterRef("blog"), up_to_post__gte=OuterRef("post"))
    covered = Q(Exists(of_blog)) | Q(post__archived=True)
    own.filter(Q(covered, read=True) | Q(~covered, read=False)).delete()
    if own.count() > MOST_MARKS:
        raise Conflict(f"A reader may mark {MOST_MARKS} single posts. Marking a blog read frees its marks.")
    start_devices_over(reader, reader.marks.all(), "mark_floor", numbers)
