"""What a blog's owner may see and do."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone

from aggregator.core.addresses import checked_address
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict, Forbidden
from aggregator.models import Blog, ListEntry, Ownership, Post, Reader
from aggregator.models.transitions import Event
from aggregator.rules.identity.addresses import stays_with_blog
from aggregator.store.blogs import editing
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.changelog.recording import Recorder, recording
from aggregator.store.poll_queue import requesting
from aggregator.store.posts import blog_work, visibility

EDITABLE = ("name", "image_url", "filter", "exclude", "only_tags", "excerpt_only", "feed_url")
NEEDS_OWNER = "This needs a staff token, or the token of a reader who has proved the blog theirs at me/blogs/."


@dataclass(frozen=True)
class OwnBlog:
    blog: int
    proof: str
    verified: bool
    clicks: int | None
    email: str | None
    email_confirmed: bool
    wanted_feed_url: str | None


@dataclass(frozen=True)
class OwnPost:
    id: int
    title: str
    url: str | None
    listed_at: datetime
    clicks: int
    state: str
    kept_out_by: str | None


def verified(reader: Reader) -> QuerySet[Ownership]:
    """An admin's hiding a blog takes it out of its owner's hands, until it is restored."""
    return reader.ownerships.filter(verified_at__isnull=False).exclude(blog__status__in=Blog.PRIVATE)


def own_blog(ownership: Ownership) -> OwnBlog:
    posts, is_verified = Post.objects.filter(blog=ownership.blog_id), bool(ownership.verified_at)
    return OwnBlog(
        ownership.blog_id,
        ownership.proof,
        is_verified,
        posts.aggregate(total=Sum("clicks", default=0))["total"] if is_verified else None,
        ownership.email or None,
        ownership.email_is_confirmed,
        ownership.wanted_feed_url or None,
    )


def own_posts(blog_id: int, start: int, count: int) -> Sequence[OwnPost]:
    """Newest first, whatever their state."""
    posts = Post.objects.filter(blog=blog_id).order_by("-listed_at", "-pk")
    some = posts.only("title", "url", "listed_at", "clicks", "state", "set_aside", "takedown_id", "kept_out_by")
    return [
        OwnPost(
            post.pk,
            post.title,
            post.url or None,
            post.listed_at,
            post.clicks,
            post.shown_state,
            post.kept_out_by or None,
        )
        for post in some[start : start + count]
    ]


def edit(reader: Reader, blog_id: int, **changes: Any) -> bool:
    """Says whether a move to what may be another blog's address now waits for an admin."""
    if others := sorted(changes.keys() - set(EDITABLE)):
        raise Forbidden(f"Only staff may change {others[0]}. An owner may change {', '.join(EDITABLE)}.")
    with _as_owner(reader, blog_id) as (blog, ownership, log):
        must_wait, old_feed_url = False, blog.feed_url
        if "feed_url" in changes:
            feed_url = checked_address("feed_url", changes["feed_url"])
            if blog_with_feed(feed_url) not in (None, blog):  # which may be hidden, so it is not named
                raise Conflict("That feed is another blog's here.")
            if must_wait := not stays_with_blog(blog.feed_url, feed_url):
                del changes["feed_url"]
            save_fields(ownership, wanted_feed_url=feed_url if must_wait else "")
        editing.change(blog, log, is_vouched_for=False, **changes)
        if blog.feed_url != old_feed_url:
            requesting.take_next_turn(blog)
        for entry in ListEntry.objects.filter(blog=blog):
            save_fields(entry, set_by_owner=sorted({*entry.set_by_owner, *changes}))
    blog_work.catch_up(blog_id)
    return must_wait


def leave(reader: Reader, blog_id: int) -> None:
    """It is hidden and not deleted, so that no list brings it back, and an admin can."""
    with _as_owner(reader, blog_id) as (blog, _, log):
        notes = f"{blog.notes}\nIts owner left on {timezone.now():%Y-%m-%d}."
        editing.change(blog, log, status=Blog.Status.HIDDEN, notes=notes)
        save_fields(blog, has_left=True)
        blog.ownerships.all().delete()
    blog_work.catch_up(blog_id)


def set_hidden(reader: Reader, post: Post, is_hidden: bool) -> None:
    """Other blogs' copies of it are not the owner's to hide."""
    with _as_owner(reader, post.blog_id) as (blog, _, log):
        post = Post.objects.only("state", "set_aside", "takedown_id").get(pk=post.pk)
        if not is_hidden and post.shown_state not in (Post.State.PUBLIC, Post.State.RETRACTED):
            raise Forbidden(f"This post is {post.shown_state}, which was not its owner's doing.")
        if is_hidden and post.state in (Post.State.HELD, Post.State.DELETED):
            raise Conflict(f"This post is {post.state}, and so out of view already.")
        visibility.apply_event(blog, [post.pk], Event.RETRACT if is_hidden else Event.REINSTATE, log)
    blog_work.catch_up()


@contextmanager
def _as_owner(reader: Reader, blog_id: int) -> Iterator[tuple[Blog, Ownership, Recorder]]:
    """Asked under the blog's lock, since a hold may have just ended the claim."""
    with recording() as log:
        blog = Blog.objects.locked().filter(pk=blog_id).first()
        if not blog or not (ownership := verified(reader).filter(blog=blog).first()):
            raise Forbidden(NEEDS_OWNER)
        yield blog, ownership, log
