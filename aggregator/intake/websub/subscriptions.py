"""Subscribing to WebSub hubs, and keeping the subscriptions alive."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from urllib.parse import unquote, urlencode

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.db.prepared import exists
from aggregator.core.hashing import hash64
from aggregator.core.steps import Steps, result_of, run_together
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.results import Feed
from aggregator.models import Blog, QueueEntry, Subscription

LEASE_WANTED = 10 * 86400
TRY_AGAIN = timedelta(hours=1)
AT_ONCE = 40
ANSWER_SECONDS = 15  # WordPress.com's hub verifies before it answers


def note_poll(blog: Blog, feed: Feed, feed_url: str, found_news: bool) -> None:
    """Follows the hub that a feed names, and notices when it has stopped pushing."""
    topic = (feed.self_url or feed_url).partition("#")[0]
    hub_key = hash64(f"{feed.hub_url} {topic}") if feed.hub_url else 0
    if not (hub_key or blog.memory.hub_key):
        return
    subscriptions, now = Subscription.objects.filter(blog=blog), timezone.now()
    if hub_key != blog.memory.hub_key:
        subscriptions.delete()  # its callback now answers 410, which tells the hub
        save_fields(blog.memory, hub_key=hub_key)
        save_fields(blog.queue, pushed_until=None)
        if feed.hub_url:
            key, secret = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
            subscriptions.create(blog=blog, hub=feed.hub_url, topic=topic, key=key, secret=secret, request_at=now)
    elif hub_key and found_news:
        was_announced = subscriptions.filter(announced=True).update(announced=False)
        standing = subscriptions.filter(expires_at__gt=now, awaits_verification=False)
        # A hub may drop a subscriber without a word. Until it pushes again, the blog is polled as if it had no hub.
        if not was_announced and standing.update(missed=True, request_at=now):
            save_fields(blog.queue, pushed_until=None)


def any_due() -> bool:
    return bool(settings.PUBLIC_URL) and exists(Subscription, _due())


def _due() -> Q:
    return Q(request_at__lte=timezone.now(), blog__status=Blog.Status.ACTIVE)


def subscribe_due() -> None:
    if settings.PUBLIC_URL:
        due = Subscription.objects.filter(_due())
        run_together(map(_subscribe, due.order_by("request_at")[: 5 * AT_ONCE]), AT_ONCE)


def _subscribe(due: Subscription) -> Steps[None]:
    now, mine = timezone.now(), Subscription.objects.filter(key=due.key)
    wait = TRY_AGAIN * (12 if due.awaits_verification else 1)  # a hub that did not verify is asked less often
    if not mine.filter(request_at=due.request_at).update(request_at=now + wait, awaits_verification=True):
        return
    form = {
        "hub.mode": "subscribe",
        "hub.topic": due.topic,
        "hub.callback": f"{settings.PUBLIC_URL}/websub/{due.key}/",
        "hub.secret": due.secret,
        "hub.lease_seconds": LEASE_WANTED,
        "hub.verify": "async",  # of PubSubHubbub 0.3, without which WordPress.com's hub refuses
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    request = outbound.Request(due.hub, headers, urlencode(form).encode(), 100_000, ANSWER_SECONDS)
    try:
        response = yield from result_of(outbound.start(request))
        reason = "" if response.ok else plain_text(response.read()[:2000].decode(errors="replace"))
        answer = f"It answered {response.status}" + (f": {reason[:300]}" if reason else ".")
    except outbound.FetchError as error:
        answer = str(error)
    mine.exclude(answered_at__gte=now).update(answer=answer, answered_at=timezone.now())


def verify(key: str, query: Mapping[str, str]) -> str | None:
    """The body with which to answer a hub's GET, or None where we do not want what it describes.

    A hub may ask at any time whether a subscription still stands, and may respell the topic's escapes.
    """
    now, mode, seconds = timezone.now(), query.get("hub.mode"), query.get("hub.lease_seconds", "")
    subscriptions = Subscription.objects.filter(key=key).exclude(blog__status__in=Blog.UNPOLLED)
    subscription = subscriptions.first()
    if not subscription or unquote(subscription.topic) != unquote(query.get("hub.topic", "")):
        return None
    entry, mine = QueueEntry.objects.filter(pk=subscription.blog_id), Subscription.objects.filter(key=key)
    if mode == "denied":
        answer = f"It denied the subscription. {plain_text(query.get('hub.reason', '')[:300])}".strip()
        again = now + timedelta(days=7)
        mine.update(awaits_verification=False, request_at=again, expires_at=None, answer=answer, answered_at=now)
        entry.update(pushed_until=None)
        return ""
    if mode != "subscribe" or not seconds.isdecimal() or len(seconds) > 18:
        return None
    lease = timedelta(seconds=min(int(seconds), 3 * LEASE_WANTED))
    mine.update(
        awaits_verification=False, request_at=now + max(lease * 0.8, timedelta(seconds=5)), expires_at=now + lease
    )
    entry.update(pushed_until=None if subscription.missed else now + lease)
    return query.get("hub.challenge", "")
