"""Subscribing to WebSub hubs, and keeping the subscriptions alive (https://www.w3.org/TR/websub/)."""

import secrets
from collections.abc import Mapping
from concurrent.futures import wait
from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.utils import timezone

from aggregator import outbound
from aggregator.feeds.entries import Feed
from aggregator.keys import key_of
from aggregator.models import Blog, Subscription

LEASE_WANTED = 10 * 86400
TRY_AGAIN = timedelta(hours=1)
AT_ONCE = 4


def note_hub(blog: Blog, feed: Feed, feed_url: str) -> None:
    topic = feed.self_url or feed_url
    hub_key = key_of(f"{feed.hub_url} {topic}") if feed.hub_url else 0
    if hub_key == blog.hub_key:
        return
    Subscription.objects.filter(blog=blog).delete()  # its callback now answers 410, which tells the hub
    blog.hub_key, blog.pushed_until = hub_key, None
    blog.save(update_fields=["hub_key", "pushed_until"])
    if feed.hub_url:
        key, secret = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        Subscription.objects.create(
            blog=blog, hub=feed.hub_url, topic=topic, key=key, secret=secret, request_at=timezone.now()
        )


def subscribe_due() -> None:
    if not settings.PUBLIC_URL:
        return
    now, requests = timezone.now(), []
    for due in Subscription.objects.filter(request_at__lte=now, blog__status=Blog.Status.ACTIVE)[:AT_ONCE]:
        mine = Subscription.objects.filter(pk=due.pk, request_at=due.request_at)
        # A hub that did not verify last time is asked less often.
        if mine.update(request_at=now + TRY_AGAIN * (12 if due.awaits_verification else 1), awaits_verification=True):
            form = {
                "hub.mode": "subscribe",
                "hub.topic": due.topic,
                "hub.callback": f"{settings.PUBLIC_URL}/websub/{due.key}/",
                "hub.secret": due.secret,
                "hub.lease_seconds": LEASE_WANTED,
            }
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            request = outbound.Request(due.hub, headers, urlencode(form).encode(), max_bytes=100_000, max_seconds=10)
            requests.append(outbound.start(request))
    wait(requests)


def verify(key: str, query: Mapping[str, str]) -> str | None:
    """The body with which to answer a hub's GET, or None where we did not ask for what it describes."""
    now, mode, seconds = timezone.now(), query.get("hub.mode"), query.get("hub.lease_seconds", "")
    subscriptions = Subscription.objects.filter(key=key, topic=query.get("hub.topic", "").replace("\0", ""))
    if not (subscription := subscriptions.first()):
        return None
    blogs = Blog.objects.filter(pk=subscription.blog_id)
    if mode == "denied":
        subscriptions.update(awaits_verification=False, request_at=now + timedelta(days=7))
        blogs.update(pushed_until=None)
        return ""
    if mode != "subscribe" or not subscription.awaits_verification or not seconds.isdecimal() or len(seconds) > 18:
        return None
    lease = timedelta(seconds=min(int(seconds), 3 * LEASE_WANTED))
    subscriptions.update(awaits_verification=False, request_at=now + max(lease * 0.8, timedelta(seconds=5)))
    blogs.update(pushed_until=now + lease)
    return query.get("hub.challenge", "")
