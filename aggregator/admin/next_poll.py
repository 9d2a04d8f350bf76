"""When a blog will next be polled, and why, in words."""

from collections.abc import Iterator
from datetime import datetime

from django.conf import settings
from django.utils import timezone

from aggregator.admin.cells import moment
from aggregator.models import Blog, Platform, Subscription
from aggregator.poll_queue import requesting, spending
from aggregator.polling.ending import hints_of
from aggregator.schedule import timing
from aggregator.schedule.rhythm import Rhythm


def when(blog: Blog) -> str:
    if settings.UPSTREAM or blog.status in Blog.UNPOLLED or not blog.next_poll_at:
        return "none planned"
    if blog.line == requesting.platform_line(blog.platform):
        return "waiting its turn"
    if blog.next_poll_at <= timezone.now():
        return "due now"
    return "under way" if blog.line == requesting.LEASED else moment(blog.next_poll_at)


def reasons(blog: Blog) -> Iterator[str]:
    now = timezone.now()
    if settings.UPSTREAM:
        yield "This is a mirror, so upstream does the polling."
    elif blog.status in Blog.UNPOLLED:
        yield f"A {blog.status} blog is not polled."
    elif not blog.next_poll_at:
        yield "Its server answered 410: the feed is gone for good. Give it a new feed address, or poll it now."
    else:
        yield _main_reason(blog, now)
        resting = Platform.objects.filter(name=blog.platform, rests_until__gt=now).first()
        if resting and resting.rests_until and blog.line != requesting.ORDERED:
            yield f"{blog.platform} has asked for a rest, so its blogs wait until {_at(resting.rests_until)}."
        yield from _hub(blog, now)


def _main_reason(blog: Blog, now: datetime) -> str:
    if blog.line == requesting.LEASED:
        if blog.next_poll_at and blog.next_poll_at <= now:
            return "A worker began a poll and did not finish it, so the next free worker takes it."
        return "A worker is polling it now." + (" One more poll follows." if blog.poll_again else "")
    if blog.line == requesting.ALONE:
        return "Two workers in a row died while they had it, so it will be polled alone to see whether it is to blame."
    if blog.line == requesting.ORDERED:
        return "Staff asked for a poll, so it is at the front of the line."
    if blog.line == requesting.ASKED:
        return "Someone asked for a refresh, so it goes ahead of scheduled polls."
    if blog.line == requesting.platform_line(blog.platform):
        return f"It is due, and waits in line with other blogs on {blog.platform}, which are polled a few at a time."
    if blog.retry_after and blog.retry_after > now:
        return f"Its server asked, with Retry-After, to be left alone until {_at(blog.retry_after)}."
    if blog.status == Blog.Status.GONE:
        return "It has failed for weeks, so it is tried once a month. One good poll makes it active again."
    if blog.failures:
        failed = "The last poll failed" if blog.failures == 1 else f"The last {blog.failures} polls failed"
        return f"{failed}. The wait doubles with each failure, up to a day."
    if not blog.last_polled_at:
        return "It has not been polled yet."
    # The wait was chosen as the last poll ended, so it is explained from there.
    then = blog.last_polled_at
    rhythm, scale = Rhythm.load(blog.rhythm), spending.current_scale()
    return timing.explain(rhythm, then.timestamp(), scale=scale, hints=hints_of(blog, then))


def _hub(blog: Blog, now: datetime) -> Iterator[str]:
    subscription = Subscription.objects.filter(blog=blog).first()
    if blog.pushed_until and blog.pushed_until > now:
        yield f"Its WebSub hub pushes new posts until {_at(blog.pushed_until)}, so polls are only a safety net."
    elif subscription and subscription.missed:
        yield "A poll found a post that its WebSub hub had not pushed, so it is polled as usual until a push comes."
    elif subscription:
        lack = "the hub has not confirmed a subscription" if settings.PUBLIC_URL else "that needs BLOGWIRE_PUBLIC_URL"
        yield f"Its feed names a WebSub hub that could push new posts, but {lack}."
    if subscription and subscription.answered_at:
        yield f"The hub at {subscription.hub} was last asked on {_at(subscription.answered_at)}. {subscription.answer}"


def _at(time: datetime) -> str:
    return f"{time.day} {time:%b %H:%M} UTC"
