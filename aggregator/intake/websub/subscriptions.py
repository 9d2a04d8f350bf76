"""Subscribes to WebSub hubs, and keeps the subscriptions alive."""

import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta
from urllib.parse import unquote, urlencode

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.hashing import hash64
from aggregator.core.steps import Steps, result_of, run_together
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.results import Feed
from aggregator.models import Blog, QueueEntry, Subscription

WANTED_LEASE_SECONDS = 10 * 86400
MAX_LEASE_SECONDS = 3 * WANTED_LEASE_SECONDS
RENEW_AT_SHARE = 0.8  # of the lease
MIN_RENEWAL_WAIT = timedelta(seconds=5)
RETRY_AFTER = timedelta(hours=1)
RETRY_UNVERIFIED_AFTER = timedelta(hours=12)
RETRY_DENIED_AFTER = timedelta(days=7)
MAX_REQUESTS_AT_ONCE = 40
MAX_REQUESTS_PER_RUN = 200
ANSWER_SECONDS = 15  # WordPress.com's hub verifies before it answers


def note_poll(blog: Blog, feed: Feed, found_news: bool) -> None:
    """Follows the hub that a feed names, and notices when that hub has stopped pushing.

    It updates the locked blog's `queue` and `memory`, which the caller must save.
    """
    topic = (feed.self_url or blog.feed_url).partition("#")[0]
    hub_key = hash64(f"{feed.hub_url} {topic}") if feed.hub_url else 0
    if hub_key != blog.memory.hub_key:
        blog.memory.hub_key = hub_key
        blog.queue.pushed_until = None
        _change_hub(blog, feed.hub_url, topic)
    elif hub_key and found_news and _note_missed_push(blog):
        blog.queue.pushed_until = None  # until the hub pushes again, the blog is polled as if it had no hub


def _change_hub(blog: Blog, hub_url: str, topic: str) -> None:
    Subscription.objects.filter(blog=blog).delete()  # its callback then answers 410, which tells the old hub
    if hub_url:
        Subscription.objects.create(
            blog=blog,
            hub=hub_url,
            topic=topic,
            key=secrets.token_urlsafe(32),
            secret=secrets.token_urlsafe(32),
            request_at=timezone.now(),
        )


def _note_missed_push(blog: Blog) -> bool:
    """Returns whether the hub should have pushed the news that a poll found. If so, we subscribe again.

    A hub may drop a subscriber without a word.
    """
    now = timezone.now()
    subscription = Subscription.objects.filter(blog=blog)
    was_announced = subscription.filter(announced=True).update(announced=False)
    if was_announced:
        return False
    standing = subscription.filter(expires_at__gt=now, awaits_verification=False)
    return bool(standing.update(missed=True, request_at=now))


def any_due() -> bool:
    return bool(settings.PUBLIC_URL) and _due().exists()


def _due() -> QuerySet[Subscription]:
    return Subscription.objects.filter(request_at__lte=timezone.now(), blog__status=Blog.Status.ACTIVE)


def subscribe_due() -> None:
    """Asks hubs for the subscriptions that are new or running out. A hub needs a public address to call back."""
    if settings.PUBLIC_URL:
        due = _due().order_by("request_at")[:MAX_REQUESTS_PER_RUN]
        run_together(map(_subscribe, due), MAX_REQUESTS_AT_ONCE)


def _subscribe(due: Subscription) -> Steps[None]:
    now = timezone.now()
    row = Subscription.objects.filter(key=due.key)
    retry_at = now + (RETRY_UNVERIFIED_AFTER if due.awaits_verification else RETRY_AFTER)
    is_ours = row.filter(request_at=due.request_at).update(request_at=retry_at, awaits_verification=True)
    if not is_ours:  # another worker has taken it
        return
    try:
        response = yield from result_of(outbound.start(_request_for(due)))
        answer = _answer_in_words(response)
    except outbound.FetchError as error:
        answer = str(error)
    # A denial may have come to the callback meanwhile, and it says more than this answer does.
    row.exclude(answered_at__gte=now).update(answer=answer, answered_at=timezone.now())


def _request_for(subscription: Subscription) -> outbound.Request:
    form = {
        "hub.mode": "subscribe",
        "hub.topic": subscription.topic,
        "hub.callback": f"{settings.PUBLIC_URL}/websub/{subscription.key}/",
        "hub.secret": subscription.secret,
        "hub.lease_seconds": WANTED_LEASE_SECONDS,
        "hub.verify": "async",  # this is from PubSubHubbub 0.3, and WordPress.com's hub refuses without it
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    body = urlencode(form).encode()
    return outbound.Request(subscription.hub, headers, body, max_bytes=100_000, max_seconds=ANSWER_SECONDS)


def _answer_in_words(response: outbound.Response) -> str:
    reason = "" if response.ok else plain_text(response.read()[:2000].decode(errors="replace"))
    if reason:
        return f"It answered {response.status}: {reason[:300]}"
    return f"It answered {response.status}."


def verify(key: str, query: Mapping[str, str]) -> str | None:
    """Returns the body with which to answer a hub's GET, or None if we do not want what it describes.

    A hub may ask at any time whether a subscription still stands, and may respell the topic's escapes.
    """
    subscription = Subscription.objects.filter(key=key).exclude(blog__status__in=Blog.UNPOLLED).first()
    if not subscription or unquote(subscription.topic) != unquote(query.get("hub.topic", "")):
        return None
    mode = query.get("hub.mode")
    if mode == "denied":
        _note_denial(subscription, query.get("hub.reason", ""), timezone.now())
        return ""
    seconds = query.get("hub.lease_seconds", "")
    if mode != "subscribe" or not seconds.isdecimal() or len(seconds) > 18:
        return None
    lease = timedelta(seconds=min(int(seconds), MAX_LEASE_SECONDS))
    _note_lease(subscription, lease, timezone.now())
    return query.get("hub.challenge", "")


def _note_denial(subscription: Subscription, reason: str, now: datetime) -> None:
    Subscription.objects.filter(key=subscription.key).update(
        awaits_verification=False,
        request_at=now + RETRY_DENIED_AFTER,
        expires_at=None,
        answer=f"It denied the subscription. {plain_text(reason[:300])}".strip(),
        answered_at=now,
    )
    QueueEntry.objects.filter(pk=subscription.blog_id).update(pushed_until=None)


def _note_lease(subscription: Subscription, lease: timedelta, now: datetime) -> None:
    Subscription.objects.filter(key=subscription.key).update(
        awaits_verification=False,
        request_at=now + max(lease * RENEW_AT_SHARE, MIN_RENEWAL_WAIT),
        expires_at=now + lease,
    )
    pushed_until = None if subscription.missed else now + lease
    QueueEntry.objects.filter(pk=subscription.blog_id).update(pushed_until=pushed_until)
