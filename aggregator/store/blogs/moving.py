"""Giving a blog another feed address, in such a way that a mistake can be undone and nothing is deleted.

The first reading at the new address says whether it is the same blog's feed (`rules/identity/sameness.py`).
If it is not, the feed is on trial for as long as the move can be undone, and leaving it sets aside the posts that it
brought.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.addresses import address_key
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict
from aggregator.feeds.results import Feed
from aggregator.models import Blog, BlogWork, Post
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.identity.sameness import is_same_site
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.blogs.saving import save_changes
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import blog_work

UNDO_WITHIN = timedelta(days=7)
REMEMBERED = ("feed_title", "details", "last_entries", "rhythm", "hints", "feed_number")


def earlier_feed_url(blog: Blog) -> str:
    """Where Undo would take it. Empty if there is nothing to undo."""
    earlier = blog.memory.earlier_feed
    is_recent = earlier and timezone.now() - datetime.fromtimestamp(earlier["at"], UTC) < UNDO_WITHIN
    return earlier["feed_url"] if is_recent else ""


def leads_back(blog: Blog, feed_url: str) -> bool:
    return bool(earlier := earlier_feed_url(blog)) and address_key(earlier) == address_key(feed_url)


def is_unread(blog: Blog) -> bool:
    """Whether it has been moved, and no entry has yet come from the new address."""
    return blog.memory.earlier_feed.get("is_unread", False)


def is_vouched_for(blog: Blog) -> bool:
    """Whether staff chose the unread address for this very blog, so that nobody need be asked about its feed."""
    return is_unread(blog) and blog.memory.earlier_feed["is_vouched_for"]


def is_on_trial(blog: Blog) -> bool:
    """Whether the last move can still be undone, and has not proved to lead to the same blog's feed."""
    if not earlier_feed_url(blog):
        return False
    return is_unread(blog) or blog.memory.feed_number != blog.memory.earlier_feed["memory"]["feed_number"]


def trusted_feed_number(blog: Blog) -> int:
    """The number of the latest feed whose posts no undoing would set aside."""
    return blog.memory.earlier_feed["memory"]["feed_number"] if earlier_feed_url(blog) else blog.memory.feed_number


def strays(blog: Blog, going_on_to: Feed | None = None, feed_number: int = 0) -> QuerySet[Post]:
    """The posts that would be set aside by undoing the move, or by going on to a feed that would get that number."""
    return blog.posts.filter(feed_number__in=_stray_feeds(blog, going_on_to, feed_number), set_aside="")


def refuse_anothers_feed(blog: Blog, feed_url: str) -> None:
    if (owner := blog_with_feed(feed_url)) and owner != blog:
        raise Conflict(f"That feed already belongs to {owner.name} (blog {owner.pk}).")


def move(blog: Blog, feed_url: str, log: Recorder, *, is_vouched_for: bool) -> None:
    """Moves a locked blog. Going back undoes the last move, and going on from a feed on trial corrects it."""
    refuse_anothers_feed(blog, feed_url)
    earlier: dict[str, Any] = blog.memory.earlier_feed
    if is_on_trial(blog):  # forgetting a stranger's address lets that blog be added in its own right
        blog.addresses.exclude(key__in=earlier["addresses"]).delete()
    if leads_back(blog, feed_url):
        if is_on_trial(blog):
            _leave_strangers(blog, _stray_feeds(blog), log)
        save_fields(blog.memory, earlier_feed={})
    else:
        this_move = {"at": timezone.now().timestamp(), "is_unread": True, "is_vouched_for": is_vouched_for}
        save_fields(blog.memory, earlier_feed=(earlier if is_on_trial(blog) else _as_it_is(blog)) | this_move)
    save_fields(blog.memory, renamed_at=None)
    save_fields(blog.health, address_is_untried=True, failing_since=None)
    save_changes(blog, log, feed_url=feed_url)
    if can_happen(Event.REVIVE, blog):
        apply_event(blog, Event.REVIVE, log)


def note_reading(blog: Blog, feed: Feed, feed_number: int, log: Recorder) -> None:
    """Records which feed a poll has just found some entries in."""
    memory = blog.memory
    if is_unread(blog):
        if mistaken := _stray_feeds(blog, feed, feed_number):
            _leave_strangers(blog, mistaken, log)
        save_fields(memory, earlier_feed=memory.earlier_feed | {"is_unread": False})
    last_feed_number = max(memory.last_feed_number, feed_number)
    feed_title = feed.title[:300] or memory.feed_title
    save_fields(memory, feed_number=feed_number, last_feed_number=last_feed_number, feed_title=feed_title)


def _stray_feeds(blog: Blog, going_on_to: Feed | None = None, feed_number: int = 0) -> list[int]:
    """Undoing leaves every feed that the move led to. Going on leaves the last one, unless it stays on its site."""
    memory = blog.memory
    if not is_on_trial(blog):
        return []
    since_the_move = range(memory.earlier_feed["last_feed_number"] + 1, memory.last_feed_number + 1)
    if not going_on_to:
        return list(since_the_move)
    is_leaving = memory.feed_number in since_the_move and feed_number != memory.feed_number
    is_back_to_its_own = feed_number <= memory.earlier_feed["last_feed_number"]
    stays_on_site = is_same_site(memory.details.get("url", ""), going_on_to.site_url)
    return [memory.feed_number] if is_leaving and (is_back_to_its_own or not stays_on_site) else []


def _leave_strangers(blog: Blog, feed_numbers: list[int], log: Recorder) -> None:
    """Puts the blog back as it was before the move, and sets aside what these feeds brought."""
    earlier = blog.memory.earlier_feed
    save_fields(blog.memory, stray_feeds=[*blog.memory.stray_feeds, *feed_numbers], **earlier["memory"])
    save_changes(blog, log, **{name: value for name, value in earlier["shown"].items() if name not in blog.chosen})
    if not earlier["was_read"]:  # so its first import is still to come
        save_fields(blog.health, last_read_at=None)
    if feed_numbers:
        blog_work.begin(blog, BlogWork.Kind.SET_ASIDE, log)


def _as_it_is(blog: Blog) -> dict[str, Any]:
    return {
        "feed_url": blog.feed_url,
        "was_read": bool(blog.health.last_read_at),
        "last_feed_number": blog.memory.last_feed_number,
        "addresses": list(blog.addresses.values_list("key", flat=True)),
        "shown": {name: getattr(blog, name) for name in Blog.DETAILS},
        "memory": {name: getattr(blog.memory, name) for name in REMEMBERED},
    }
