"""Says in words when a blog will next be polled, and why."""

from collections.abc import Iterator
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from aggregator.admin.cells import moment
from aggregator.core.local_time import site_time
from aggregator.intake.polling.next_poll import hints_of
from aggregator.models import Blog, Platform, QueueEntry, QueueState, Subscription
from aggregator.rules.schedule import timing
from aggregator.rules.schedule.rhythm import Rhythm
from aggregator.store.poll_queue import spending


def time_in_words(blog: Blog) -> str:
    entry = blog.queue
    now = timezone.now()
    if not entry.due_at:
        return "none planned"
    if entry.state == QueueState.WAITING:
        return "waiting in the queue"
    if _is_under_way(entry, now):
        return "under way"
    return "due now" if entry.due_at <= now else moment(entry.due_at)


def reasons(blog: Blog) -> Iterator[str]:
    """Yields the sentences that explain the time of the blog's next poll."""
    entry = blog.queue
    now = timezone.now()
    if blog.is_mirrored:
        yield "This is a mirror, so upstream does the polling."
    elif blog.status in Blog.UNPOLLED:
        yield f"A {blog.status} blog is not polled."
    elif not entry.due_at:
        yield "Its server answered 410: the feed is gone for good. Give it a new feed address, or poll it now."
    else:
        yield _reason_in_queue(entry, now) or _reason_in_history(blog, now)
        resting = Platform.objects.filter(name=entry.platform, rests_until__gt=now).first()
        if resting and resting.rests_until and entry.state != QueueState.ORDERED:
            yield f"{entry.platform} has asked for a rest, so its blogs wait until {_format_time(resting.rests_until)}."
        yield from _reasons_about_hub(entry, now)


def _is_under_way(entry: QueueEntry, now: datetime) -> bool:
    return entry.state == QueueState.LEASED and entry.lease_ends_at is not None and entry.lease_ends_at > now


def _reason_in_queue(entry: QueueEntry, now: datetime) -> str:
    """Explains the blog's state in the queue, or returns "" if it is simply waiting for its time."""
    if _is_under_way(entry, now):
        return "A worker is polling it now." + (" One more poll follows." if entry.poll_again else "")
    by_state: dict[str, str] = {
        QueueState.LEASED: "A worker began a poll and did not finish it, so the next free worker takes it.",
        QueueState.ISOLATED: "Two workers in a row died while they had it, so it will be polled alone to see whether "
        "it is to blame.",
        QueueState.ORDERED: "Staff asked for a poll, so it is at the head of the queue.",
        QueueState.REQUESTED: "Someone asked for a refresh, so it goes ahead of scheduled polls.",
        QueueState.WAITING: f"It is due, and waits in the queue: blogs on {entry.platform} are polled a few at a time.",
    }
    return by_state.get(entry.state, "")


def _reason_in_history(blog: Blog, now: datetime) -> str:
    health = blog.health
    retry_after = blog.queue.retry_after
    if retry_after and retry_after > now:
        return f"Its server asked, with Retry-After, to be left alone until {_format_time(retry_after)}."
    if blog.status == Blog.Status.GONE:
        return "It has failed for weeks, so it is tried once a month. One good poll makes it active again."
    if health.failures:
        failed = "The last poll failed" if health.failures == 1 else f"The last {health.failures} polls failed"
        return f"{failed}. The wait doubles with each failure, up to a day."
    if not health.last_polled_at:
        return "It has not been polled yet."
    # The wait was chosen as the last poll ended, so it is explained from there.
    polled_at = health.last_polled_at
    rhythm = Rhythm.load(blog.memory.rhythm)
    scale = spending.current_scale()
    return timing.explain(rhythm, polled_at.timestamp(), scale=scale, hints=hints_of(blog, polled_at))


def _reasons_about_hub(entry: QueueEntry, now: datetime) -> Iterator[str]:
    subscription = Subscription.objects.filter(blog=entry.pk).first()
    if entry.pushed_until and entry.pushed_until > now:
        until = _format_time(entry.pushed_until)
        yield f"Its WebSub hub pushes new posts until {until}, so polls are only a safety net."
    elif subscription and subscription.missed:
        yield "A poll found a post that its WebSub hub had not pushed, so it is polled as usual until a push comes."
    elif subscription:
        lack = "the hub has not confirmed a subscription" if settings.PUBLIC_URL else "that needs BLOGWIRE_PUBLIC_URL"
        yield f"Its feed names a WebSub hub that could push new posts, but {lack}."
    if subscription and subscription.answered_at:
        asked_at = _format_time(subscription.answered_at)
        yield f"The hub at {subscription.hub} was last asked on {asked_at}. {subscription.answer}"


def _format_time(time: datetime) -> str:
    local = site_time(time)
    return f"{local.day} {local:%b %H:%M %Z}"
