"""Lists what an admin can do to a blog, in the order in which the buttons appear."""

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.admin.actions import DELETE, Action
from aggregator.core.secrecy import Secrecy, secrecy_of
from aggregator.intake.ingest.quota import Quota
from aggregator.models import Blog, Post
from aggregator.models.transitions import Event, can_happen
from aggregator.operations.moderation import blog_decisions, decisions
from aggregator.store.blogs import editing, moving, removing
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.poll_queue import requesting
from aggregator.store.posts import moderating


def _status_action(event: Event, success_message: str) -> Action:
    return Action(
        name=event.value,
        label=event.capitalize(),
        success_message=success_message,
        run=lambda blog: editing.decide(blog.pk, event),
        applies_to=lambda blog: can_happen(event, blog),
    )


def _held_posts(blog: Blog) -> QuerySet[Post]:
    return blog.posts.held().filter(decisions.HELD_TOGETHER)


def _has_held_posts(blog: Blog) -> bool:
    # The dashboard prefetches a blog's held posts as its `preview`, which saves a query for each blog.
    return bool(getattr(blog, "preview", None)) or _held_posts(blog).exists()


def _can_accept_redirect(blog: Blog) -> bool:
    return bool(blog.health.moved_to) and blog_with_feed(blog.health.moved_to) in (None, blog)


ACTIONS = (
    _status_action(Event.APPROVE, "Approved {}."),
    _status_action(Event.RELEASE, "Released {}."),
    Action(
        name="accept_redirect",
        label="Accept redirect",
        success_message="Moved {} to the new feed.",
        run=lambda blog: editing.edit(blog.pk, feed_url=blog.health.moved_to),
        applies_to=_can_accept_redirect,
        about=lambda blog: blog.health.moved_to,
    ),
    Action(
        name="accept_move",
        label="Accept move",
        success_message="Moved {} to the feed that its owner gave.",
        run=blog_decisions.accept_move,
        applies_to=blog_decisions.wanted_feed_url,
        about=blog_decisions.wanted_feed_url,
    ),
    Action(
        name="decline_move",
        label="Decline move",
        success_message="{} keeps its feed.",
        run=blog_decisions.decline_move,
        applies_to=blog_decisions.wanted_feed_url,
        about=blog_decisions.wanted_feed_url,
    ),
    Action(
        name="show_feed_url",
        label="Make address public",
        success_message="Readers are now shown the feed address of {}.",
        run=lambda blog: blog_decisions.review_feed_url(blog, is_secret=False),
        applies_to=lambda blog: not blog.public_feed_url and secrecy_of(blog.feed_url) != Secrecy.SECRET,
        about=lambda blog: blog.feed_url,
    ),
    Action(
        name="withhold_feed_url",
        label="Keep address secret",
        success_message="Only staff are shown the feed address of {}.",
        run=lambda blog: blog_decisions.review_feed_url(blog, is_secret=True),
        applies_to=lambda blog: blog.feed_secrecy != Secrecy.SECRET,
    ),
    Action(
        name="poll_now",
        label="Poll now",
        success_message="Put {} at the head of the queue.",
        run=requesting.poll_now,
        in_bulk=True,
        applies_to=lambda blog: blog.status not in Blog.UNPOLLED,
    ),
    Action(
        name="renew_quota",
        label="Allow more today",
        success_message="{} has a new day's quota.",
        run=blog_decisions.renew_quota,
        applies_to=lambda blog: Quota(blog, timezone.now()).is_exceeded,
    ),
    Action(
        name="release_posts",
        label="Release held posts",
        success_message="Published the held posts of {}.",
        run=lambda blog: moderating.apply_to_posts(_held_posts(blog), Event.RELEASE),
        # A held blog's posts are released with the blog.
        applies_to=lambda blog: not blog.awaits_release and _has_held_posts(blog),
    ),
    Action(
        name="hide_posts",
        label="Hide held posts",
        success_message="Hid the held posts of {}.",
        run=lambda blog: moderating.apply_to_posts(_held_posts(blog), Event.HIDE),
        applies_to=_has_held_posts,
    ),
    Action(
        name="undo_move",
        label="Undo address change",
        success_message="{} has its earlier feed address again.",
        run=lambda blog: editing.edit(blog.pk, feed_url=moving.earlier_feed_url(blog)),
        applies_to=moving.earlier_feed_url,
        warning="The blog goes back to its earlier feed. Unless the new one proved to be the same blog's, the posts "
        "that it brought are hidden, and each can be restored.",
    ),
    Action(
        name="end_ownership",
        label="End ownership",
        success_message="{} has no owner now.",
        run=lambda blog: blog.ownerships.all().delete(),
        applies_to=lambda blog: any(ownership.verified_at for ownership in blog.ownerships.all()),
        warning="Its owners can no longer change it, until they prove it theirs again.",
    ),
    _status_action(Event.HOLD, "Held {}. Its new posts and its edits wait for you."),
    _status_action(Event.PAUSE, "Paused {}."),
    _status_action(Event.RESUME, "Resumed {}."),
    _status_action(Event.HIDE, "Hid {}."),
    _status_action(Event.RESTORE, "Restored {}."),
    Action(
        name=DELETE,
        label="Remove",
        success_message="Removed {}.",
        run=lambda blog: removing.remove(blog.pk),
        warning="Removing a blog deletes its posts and their clicks for good, and a later import can add it again. "
        "Hiding it can be undone, and keeps it out of imports.",
    ),
)
