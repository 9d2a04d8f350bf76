"""Gives a blog another feed address, in such a way that a mistake can be undone and nothing is deleted.

The first reading at the new address says whether it is the same blog's feed (`rules/identity/same_blog.py`). If it is
not, the feed gets a new number, which its posts carry. That feed is on trial for as long as the move can be undone,
and leaving it sets aside the posts that it brought, which are called strays.

`FeedMemory.earlier_feed` holds what is needed to undo a move, under these keys:

- `at`: when the blog was last moved, in epoch seconds.
- `is_unread`: no entry has come from the new address yet.
- `is_vouched_for`: staff chose the new address for this very blog.
- `feed_url`, `addresses`, `shown` and `memory`: the blog's feed address, the keys of all its addresses, its details and
  its `REMEMBERED_FIELDS`, as they were before the move.
- `was_read` and `last_feed_number`: whether it had ever been read, and the highest number that it had given a feed.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.addresses import address_key
from aggregator.core.db.fields import assign_changed
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict
from aggregator.feeds.results import Feed
from aggregator.models import Blog, BlogWork, Post
from aggregator.models.transitions import Event, can_happen
from aggregator.rules.identity.same_blog import is_same_site
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.blogs.saving import save_changes
from aggregator.store.blogs.status import apply_event
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import blog_work

UNDO_WITHIN = timedelta(days=7)
# Undoing a move puts these fields of `FeedMemory` back.
REMEMBERED_FIELDS = ("feed_title", "details", "last_entries", "rhythm", "hints", "feed_number")
MAX_FEED_TITLE_CHARACTERS = 300


def earlier_feed_url(blog: Blog) -> str:
    """Returns the address to which Undo would take the blog, or an empty string if there is nothing to undo."""
    earlier = blog.memory.earlier_feed
    if not earlier:
        return ""
    since_the_move = timezone.now() - datetime.fromtimestamp(earlier["at"], UTC)
    return earlier["feed_url"] if since_the_move < UNDO_WITHIN else ""


def leads_back(blog: Blog, feed_url: str) -> bool:
    """Returns whether moving to this address would undo the last move."""
    earlier_url = earlier_feed_url(blog)
    return bool(earlier_url) and address_key(earlier_url) == address_key(feed_url)


def is_unread(blog: Blog) -> bool:
    """Returns whether the blog has been moved, and no entry has yet come from the new address."""
    return blog.memory.earlier_feed.get("is_unread", False)


def is_vouched_for(blog: Blog) -> bool:
    """Returns whether staff chose the unread address for this very blog, so that nobody need be asked about it."""
    return is_unread(blog) and blog.memory.earlier_feed["is_vouched_for"]


def is_on_trial(blog: Blog) -> bool:
    """Returns whether the last move can still be undone, and has not proved to lead to the same blog's feed."""
    if not earlier_feed_url(blog):
        return False
    return is_unread(blog) or blog.memory.feed_number != trusted_feed_number(blog)


def trusted_feed_number(blog: Blog) -> int:
    """Returns the number of the latest feed whose posts no undoing would set aside."""
    if earlier_feed_url(blog):
        return blog.memory.earlier_feed["memory"]["feed_number"]
    return blog.memory.feed_number


def strays(blog: Blog, going_on_to: Feed | None = None, feed_number: int = 0) -> QuerySet[Post]:
    """Returns the posts that would be set aside by undoing the move, or by going on to a feed with this number."""
    return blog.posts.filter(feed_number__in=_stray_feeds(blog, going_on_to, feed_number), set_aside="")


def refuse_other_blogs_feed(blog: Blog, feed_url: str) -> None:
    """Raises `Conflict` if this address is, or ever was, another blog's."""
    other = blog_with_feed(feed_url)
    if other and other != blog:
        raise Conflict(f"That feed already belongs to {other.name} (blog {other.pk}).", Code.ALREADY_A_MEMBER)


def move(blog: Blog, feed_url: str, log: Recorder, *, is_vouched_for: bool) -> None:
    """Moves a locked blog. Going back undoes the last move, and going on from a feed on trial corrects it."""
    refuse_other_blogs_feed(blog, feed_url)
    memory = blog.memory
    was_on_trial = is_on_trial(blog)
    if was_on_trial:
        # Forgetting a stranger's address lets that blog be added in its own right.
        blog.addresses.exclude(key__in=memory.earlier_feed["addresses"]).delete()
    if leads_back(blog, feed_url):
        if was_on_trial:
            _leave_stray_feeds(blog, _stray_feeds(blog), log)
        memory.earlier_feed = {}
    else:
        # After a correction, Undo still leads to where the blog was before the mistake.
        before = memory.earlier_feed if was_on_trial else _state_before_move(blog)
        this_move = {"at": timezone.now().timestamp(), "is_unread": True, "is_vouched_for": is_vouched_for}
        memory.earlier_feed = before | this_move
    memory.renamed_at = None
    memory.save(update_fields=["earlier_feed", "renamed_at"])

    blog.health.address_is_untried = True
    blog.health.failing_since = None
    blog.health.misses = 0
    blog.health.save(update_fields=["address_is_untried", "failing_since", "misses"])

    save_changes(blog, log, feed_url=feed_url)
    if can_happen(Event.REVIVE, blog):
        apply_event(blog, Event.REVIVE, log)


def note_feed_read(blog: Blog, feed: Feed, feed_number: int, log: Recorder) -> None:
    """Notes in `blog.memory` which feed a poll of a locked blog has just found some entries in.

    It does not save that row, since the caller saves those of a whole batch of blogs at once. It makes no query unless
    the blog is leaving a feed that it was given by mistake.
    """
    memory = blog.memory
    if is_unread(blog):
        if mistaken := _stray_feeds(blog, feed, feed_number):
            _leave_stray_feeds(blog, mistaken, log)
        memory.earlier_feed = memory.earlier_feed | {"is_unread": False}
    memory.feed_number = feed_number
    memory.last_feed_number = max(memory.last_feed_number, feed_number)
    memory.feed_title = feed.title[:MAX_FEED_TITLE_CHARACTERS] or memory.feed_title


def _stray_feeds(blog: Blog, going_on_to: Feed | None = None, feed_number: int = 0) -> list[int]:
    """Returns the numbers of the feeds that prove to have been given by mistake.

    Undoing the move condemns every feed that it led to. Going on to another feed condemns only the present one, and
    not even that if the next is a new feed of the same site, as when a category's feed is chosen on a new platform.
    """
    if not is_on_trial(blog):
        return []
    memory = blog.memory
    last_before_the_move = memory.earlier_feed["last_feed_number"]
    since_the_move = range(last_before_the_move + 1, memory.last_feed_number + 1)
    if not going_on_to:
        return list(since_the_move)
    is_leaving = memory.feed_number in since_the_move and feed_number != memory.feed_number
    is_back_to_its_own = feed_number <= last_before_the_move
    stays_on_site = is_same_site(memory.details.get("url", ""), going_on_to.site_url)
    if is_leaving and (is_back_to_its_own or not stays_on_site):
        return [memory.feed_number]
    return []


def _leave_stray_feeds(blog: Blog, feed_numbers: list[int], log: Recorder) -> None:
    """Puts the blog back as it was before the move, and sets aside the posts that these feeds brought."""
    memory = blog.memory
    earlier = memory.earlier_feed
    changed = assign_changed(memory, stray_feeds=[*memory.stray_feeds, *feed_numbers], **earlier["memory"])
    memory.save(update_fields=changed)
    details = {name: value for name, value in earlier["shown"].items() if name not in blog.chosen}
    save_changes(blog, log, **details)
    if not earlier["was_read"]:
        # The blog's first import is still to come.
        blog.health.last_read_at = None
        blog.health.save(update_fields=["last_read_at"])
    if feed_numbers:
        blog_work.begin(blog, BlogWork.Kind.SET_ASIDE, log)


def _state_before_move(blog: Blog) -> dict[str, Any]:
    return {
        "feed_url": blog.feed_url,
        "was_read": bool(blog.health.last_read_at),
        "last_feed_number": blog.memory.last_feed_number,
        "addresses": list(blog.addresses.values_list("key", flat=True)),
        "shown": {name: getattr(blog, name) for name in Blog.DETAILS},
        "memory": {name: getattr(blog.memory, name) for name in REMEMBERED_FIELDS},
    }
