"""Working through stored posts in the background."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from aggregator.core.db.lookups import among
from aggregator.core.stopping import stopping
from aggregator.models import Blog, Post
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.posts import sqlite_batches

MOST_CHARACTERS = 300_000  # of HTML at a time, since polls share the sandbox
MOST_POSTS = 200  # to a transaction

Position = tuple[datetime, int]  # a post's `listed_at` and id


class Batch(NamedTuple):
    ids: list[int]
    goes_on_after: Position | None  # None for the last batch


def next_batch(posts: QuerySet[Post], after: Position | None) -> Batch:
    """Takes as many of one blog's posts as a short transaction has time for, the newest first."""
    if after:
        posts = posts.filter(listed_at__lte=after[0]).exclude(Q(listed_at=after[0], pk__gte=after[1]))
    size = Length("content_html") + Length("withheld_html")
    rows = posts.order_by("-listed_at", "-pk").values_list("listed_at", "pk", size)[: MOST_POSTS + 1]
    ids: list[int] = []
    room, last = 3 * MOST_CHARACTERS, None
    for listed_at, post_id, characters in rows:
        if len(ids) == MOST_POSTS or room < 0:
            return Batch(ids, last)
        ids.append(post_id)
        room -= characters
        last = listed_at, post_id
    return Batch(ids, None)


def in_batches(blog_id: int, posts: QuerySet[Post], change: Callable[[Blog, list[int], Recorder], object]) -> None:
    """Calls `change` with the locked blog and the ids of some of these posts, in a transaction for each batch."""
    refuse_on_mirror()
    after = None
    while not stopping.is_set():
        with batch_transaction() as log:
            if not (blog := Blog.objects.locked().filter(pk=blog_id).first()):
                return
            batch = next_batch(posts.filter(blog=blog), after)
            change(blog, batch.ids, log)
        if not (after := batch.goes_on_after):
            return


@contextmanager
def batch_transaction() -> Iterator[Recorder]:
    """One of a run of transactions, between which other writers get their turn."""
    with sqlite_batches.leaving_room(), recording(allowed_on_mirror=True) as log, sqlite_batches.index_left_unmerged():
        yield log
    sqlite_batches.merge_index()


def with_content(posts: QuerySet[Post], *columns: str) -> Iterator[list[Post]]:
    batches: list[list[int]] = []
    room = 0
    for post_id, size in posts.order_by("-pk").values_list("pk", Length("content_html") + Length("withheld_html")):
        if size > room or not batches:
            batches.append([])
            room = MOST_CHARACTERS
        batches[-1].append(post_id)
        room -= size
    for ids in batches:
        yield list(Post.objects.filter(pk__in=ids).only("blog_id", "content_html", *columns).order_by("-pk"))


def under_lock(ids: Iterable[int], posts: QuerySet[Post]) -> list[Post]:
    """These posts as they now are, each with its blog, which no poll can then write until the transaction ends."""
    posts = posts.filter(among(ids)).exclude(state=Post.State.ERASED).order_by("pk")
    blogs = Blog.objects.select_for_update().filter(pk__in=posts.values("blog")).order_by("pk")
    locked = {blog.pk: blog for blog in blogs}
    found = [post for post in posts if post.blog_id in locked]
    for post in found:
        post.blog = locked[post.blog_id]
    return found
