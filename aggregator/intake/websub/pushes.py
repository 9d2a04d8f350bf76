"""Receives what a WebSub hub pushes."""

import hmac
from contextlib import suppress
from dataclasses import replace

from django.utils import timezone

from aggregator.core.errors import Refusal
from aggregator.core.steps import Steps, run
from aggregator.intake.fetching import parsing
from aggregator.intake.ingest import comparing, poll_log
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.storing import store_entries
from aggregator.models import Blog, Poll, QueueEntry, QueueState, Subscription
from aggregator.sandbox import lanes
from aggregator.store.blogs import moving
from aggregator.store.blogs.lookup import blog_with_feed
from aggregator.store.changelog.recording import Recorder
from aggregator.store.poll_queue import leases, requesting

# A push beyond these, or beyond the sandbox's quick lane, only causes a poll, which a worker pays for.
MAX_BYTES = 1_000_000
MAX_PUSHES_PER_HOUR = 12


def receive(key: str, body: bytes, content_type: str, signature: str) -> bool:
    """Handles a push, and returns whether we still want this subscription. A wrongly signed push is ignored."""
    subscription = Subscription.objects.select_related("blog").filter(key=key).first()
    if not subscription or subscription.blog.status in Blog.UNPOLLED:
        return False
    if not _is_signed(body, signature, subscription.secret):
        return True
    blog = subscription.blog
    is_flood = _count_push(subscription) > MAX_PUSHES_PER_HOUR
    # A category's feed may name the whole site's as its topic. What is pushed then is only a hint to go and look.
    if blog_with_feed(subscription.topic) == blog and len(body) <= MAX_BYTES and not is_flood:
        with suppress(lanes.TooCostly):
            if run(_store(blog, body, content_type)):
                return True
    Subscription.objects.filter(key=key).update(announced=True)
    with suppress(Refusal):
        if is_flood:
            requesting.refresh(blog, by_staff=False)
        else:
            requesting.poll_now(Blog.objects.filter(pk=blog.pk), QueueState.REQUESTED)
    return True


def _count_push(subscription: Subscription) -> int:
    """Notes that the hub is alive, and returns the number of its pushes in this hour of the clock."""
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    has_pushed_this_hour = subscription.pushed_at and subscription.pushed_at >= hour
    count = subscription.pushes + 1 if has_pushed_this_hour else 1
    Subscription.objects.filter(key=subscription.key).update(pushes=count, pushed_at=timezone.now(), missed=False)
    if subscription.missed:
        QueueEntry.objects.filter(pk=subscription.blog_id).update(pushed_until=subscription.expires_at)
    return count


def _store(blog: Blog, body: bytes, content_type: str) -> Steps[bool]:
    """Stores the pushed entries. Returns False if a poll has to fetch them instead."""
    usage = lanes.SandboxUsage(may_be_costly=False)
    source = parsing.FeedSource(blog.feed_url, content_type, site_url=blog.url, is_withheld=blog.reviewed_as_secret)
    parsed = yield from lanes.call(usage, parsing.parse, body, source)
    if not isinstance(parsed, parsing.ParsedFeed) or not parsed.incoming or parsed.feed.cut_off:
        return False
    blog = leases.take_over(blog.pk)
    if blog.awaits_first_import:  # its first import is a poll's work
        return False
    named = replace(parsed.feed, title=parsed.feed.title or blog.memory.feed_title)  # a hub may send entries alone
    comparison = yield from comparing.compare(blog, replace(parsed, feed=named), usage)
    if moving.is_unread(blog) or comparison.verdict.feed_number != blog.memory.feed_number:
        return False  # only the whole feed can tell whose it is
    return (yield from store_entries(blog, comparison, is_backlog=False, after=_log_push))


def _log_push(blog: Blog, log: Recorder, report: Report) -> Poll | None:
    if not report.notes:
        return None
    return poll_log.next_record(blog.health, Poll.Result.PUSHED, "", report.notes, timezone.now())


def _is_signed(body: bytes, signature: str, secret: str) -> bool:
    method, _, given = signature.partition("=")
    if method not in ("sha1", "sha256", "sha384", "sha512"):
        return False
    expected = hmac.new(secret.encode(), body, method).hexdigest()
    return hmac.compare_digest(expected.encode(), given.lower().encode())
