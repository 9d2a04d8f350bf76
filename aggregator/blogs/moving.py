"""Giving a blog another feed address, in such a way that a mistake can be undone."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from aggregator.blogs.lookup import blog_with_feed
from aggregator.blogs.saving import save_changes
from aggregator.blogs.status import apply_event
from aggregator.changelog.recording import Recorder
from aggregator.core.addresses import address_key
from aggregator.core.bulk_rows import save_fields
from aggregator.core.errors import Conflict
from aggregator.models import Blog, Post
from aggregator.models.transitions import Event, can_happen
from aggregator.posts import visibility

UNDO_WITHIN = timedelta(days=7)
REMEMBERED = ("feed_title", "details", "last_entries", "rhythm", "hints")


def earlier_feed_url(blog: Blog) -> str:
    """Where Undo would take it. Empty if there is nothing to undo."""
    earlier = blog.memory.earlier_feed
    is_recent = earlier and timezone.now() - datetime.fromtimestamp(earlier["at"], UTC) < UNDO_WITHIN
    return earlier["feed_url"] if is_recent else ""


def leads_back(blog: Blog, feed_url: str) -> bool:
    return bool(earlier := earlier_feed_url(blog)) and address_key(earlier) == address_key(feed_url)


def strays(blog: Blog) -> QuerySet[Post]:
    """What a new address has lately brought, unless its feed also held a post that the blog had before."""
    earlier = blog.memory.earlier_feed
    is_doubtful = earlier_feed_url(blog) and not earlier.get("is_same_blog")
    return blog.posts.filter(pk__gt=earlier["last_post"]) if is_doubtful else blog.posts.none()


def refuse_anothers_feed(blog: Blog, feed_url: str) -> None:
    if (owner := blog_with_feed(feed_url)) and owner != blog:
        raise Conflict(f"That feed already belongs to {owner.name} (blog {owner.pk}).")


def move(blog: Blog, feed_url: str, log: Recorder) -> None:
    """A locked blog. Going back undoes the last move, and going on from a stranger's feed corrects it."""
    refuse_anothers_feed(blog, feed_url)
    earlier: dict[str, Any] = blog.memory.earlier_feed
    is_undoing, last_stray = leads_back(blog, feed_url), _last_id(strays(blog))
    is_correcting = bool(earlier_feed_url(blog)) and not earlier.get("is_same_blog")
    if is_undoing:
        visibility.delete(blog, strays(blog).values_list("pk", flat=True), log)
    if is_correcting:
        _put_back(blog, earlier, log)
    if is_undoing:
        save_fields(blog.memory, earlier_feed={})
    else:
        earlier = earlier | {"last_stray": last_stray} if is_correcting else _as_it_is(blog)
        # The admin vouches for whatever the feed calls itself.
        save_fields(blog.memory, earlier_feed=earlier | {"at": timezone.now().timestamp()}, feed_title="")
    save_fields(blog.memory, renamed_at=None)
    save_fields(blog.health, address_is_untried=True)
    save_changes(blog, log, feed_url=feed_url)
    if can_happen(Event.REVIVE, blog):
        apply_event(blog, Event.REVIVE, log)


def note_reading(blog: Blog, recognised: set[int], log: Recorder) -> None:
    """Given the stored posts that a poll found. The first after a move shows whose feed the new one is."""
    earlier = blog.memory.earlier_feed
    if not earlier or "is_same_blog" in earlier:
        return
    last_post, last_stray = earlier["last_post"], earlier.get("last_stray", 0)
    if not any(last_post < post_id <= last_stray for post_id in recognised):
        mistaken = blog.posts.filter(pk__gt=last_post, pk__lte=last_stray)
        visibility.delete(blog, mistaken.values_list("pk", flat=True), log)
    save_fields(blog.memory, earlier_feed=earlier | {"is_same_blog": any(it <= last_post for it in recognised)})


def _as_it_is(blog: Blog) -> dict[str, Any]:
    return {
        "feed_url": blog.feed_url,
        "last_post": _last_id(blog.posts.all()),
        "addresses": list(blog.addresses.values_list("key", flat=True)),
        "shown": {name: getattr(blog, name) for name in Blog.DETAILS},
        "memory": {name: getattr(blog.memory, name) for name in REMEMBERED},
    }


def _put_back(blog: Blog, earlier: dict[str, Any], log: Recorder) -> None:
    """Forgetting the stranger's address lets that blog be added in its own right."""
    earlier.pop("is_same_blog", None)
    blog.addresses.exclude(key__in=earlier["addresses"]).delete()
    save_fields(blog.memory, **earlier["memory"])
    save_changes(blog, log, **{name: value for name, value in earlier["shown"].items() if name not in blog.chosen})
    if not earlier["last_post"]:  # so its first import is still to come
        save_fields(blog.health, last_read_at=None)


def _last_id(posts: QuerySet[Post]) -> int:
    return posts.aggregate(last=Max("pk", default=0))["last"]
