"""What an admin can do to a blog."""

from django.utils import timezone

from aggregator.admin.actions import Action
from aggregator.core.secrecy import Secrecy, secrecy_of
from aggregator.intake.ingest.quota import Quota
from aggregator.models import Blog
from aggregator.models.transitions import Event, can_happen
from aggregator.operations.moderation import decisions
from aggregator.store.blogs import editing, moving, removing
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.poll_queue import requesting
from aggregator.store.posts import moderating


def _event(event: Event, done: str) -> Action:
    return Action(
        event.value,
        event.capitalize(),
        done,
        lambda blog: editing.decide(blog.pk, event),
        lambda blog: can_happen(event, blog),
    )


def _held_posts(name: str, label: str, done: str, event: Event) -> Action:
    def fits(blog: Blog) -> bool:
        is_released_with_blog = event == Event.RELEASE and blog.awaits_release
        return not is_released_with_blog and bool(getattr(blog, "preview", None) or blog.posts.held().exists())

    return Action(name, label, done, lambda blog: moderating.apply_to_posts(blog.posts.held(), event), fits)


ACTIONS = (
    _event(Event.APPROVE, "Approved {}."),
    _event(Event.RELEASE, "Released {}."),
    Action(
        "accept_redirect",
        "Accept redirect",
        "Moved {} to the new feed.",
        lambda blog: editing.edit(blog.pk, feed_url=blog.health.moved_to),
        lambda blog: blog.health.moved_to and blog_with_feed(blog.health.moved_to) in (None, blog),
    ),
    Action(
        "accept_move",
        "Accept move",
        "Moved {} to the feed that its owner gave.",
        decisions.accept_move,
        decisions.wanted_feed_url,
        about=decisions.wanted_feed_url,
    ),
    Action("decline_move", "Decline move", "{} keeps its feed.", decisions.decline_move, decisions.wanted_feed_url),
    Action(
        "show_feed_url",
        "Make address public",
        "Readers are now shown the feed address of {}.",
        lambda blog: decisions.review_feed_url(blog, is_secret=False),
        lambda blog: not blog.public_feed_url and secrecy_of(blog.feed_url) != Secrecy.SECRET,
        about=lambda blog: blog.feed_url,
    ),
    Action(
        "withhold_feed_url",
        "Keep address secret",
        "Only staff are shown the feed address of {}.",
        lambda blog: decisions.review_feed_url(blog, is_secret=True),
        lambda blog: blog.feed_secrecy != Secrecy.SECRET,
    ),
    Action(
        "poll_now",
        "Poll now",
        "Put {} at the front of the queue.",
        requesting.poll_now,
        lambda blog: blog.status not in Blog.UNPOLLED,
        in_bulk=True,
    ),
    Action(
        "renew_quota",
        "Allow more today",
        "{} has a new day's quota.",
        decisions.renew_quota,
        lambda blog: Quota(blog, timezone.now()).is_exceeded,
    ),
    _held_posts("release_posts", "Release held posts", "Published the held posts of {}.", Event.RELEASE),
    _held_posts("hide_posts", "Hide held posts", "Hid the held posts of {}.", Event.HIDE),
    Action(
        "undo_move",
        "Undo address change",
        "{} has its earlier feed address again.",
        lambda blog: editing.edit(blog.pk, feed_url=moving.earlier_feed_url(blog)),
        moving.earlier_feed_url,
        warning="The blog goes back to its earlier feed. Unless the new one proved to be the same blog's, the posts "
        "that it brought are hidden, and each can be restored.",
    ),
    Action(
        "end_ownership",
        "End ownership",
        "{} has no owner now.",
        lambda blog: blog.ownerships.all().delete(),
        lambda blog: any(ownership.verified_at for ownership in blog.ownerships.all()),
        warning="Its owners can no longer change it, until they prove it theirs again.",
    ),
    _event(Event.HOLD, "Held {}. Its new posts and its edits wait for you."),
    _event(Event.PAUSE, "Paused {}."),
    _event(Event.RESUME, "Resumed {}."),
    _event(Event.HIDE, "Hid {}."),
    _event(Event.RESTORE, "Restored {}."),
    Action(
        "delete",
        "Remove",
        "Removed {}.",
        lambda blog: removing.remove(blog.pk),
        warning="Removing a blog deletes its posts and their clicks for good, and a later import can add it again. "
        "Hiding it can be undone, and keeps it out of imports.",
    ),
)
