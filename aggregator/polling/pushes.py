"""Receiving what a WebSub hub pushes."""

import hmac
from contextlib import suppress

from aggregator.blogs.editing import known_blog
from aggregator.feeds.entries import FeedError
from aggregator.feeds.reading import read_feed
from aggregator.models import Blog, Subscription
from aggregator.polling.lines import ASKED, poll_now
from aggregator.polling.storing import store_push


def receive(key: str, body: bytes, content_type: str, signature: str) -> bool:
    """Says whether we still want this subscription. A push with a wrong signature is ignored without a word."""
    subscription = Subscription.objects.select_related("blog").filter(key=key).first()
    if not subscription or subscription.blog.status in Blog.UNPOLLED:
        return False
    if not _is_signed(body, signature, subscription.secret):
        return True
    blog = subscription.blog
    # A category's feed may name the whole site's as its topic. What is pushed then is only a hint to go and look.
    if known_blog(subscription.topic) == blog:
        with suppress(FeedError):
            feed = read_feed(body, url=blog.feed_url, content_type=content_type)
            if feed.entries and not feed.cut_off:
                store_push(blog.pk, feed)
                return True
    poll_now(Blog.objects.filter(pk=blog.pk), ASKED)
    return True


def _is_signed(body: bytes, signature: str, secret: str) -> bool:
    method, _, given = signature.partition("=")
    if method not in ("sha1", "sha256", "sha384", "sha512"):
        return False
    return hmac.compare_digest(hmac.new(secret.encode(), body, method).hexdigest().encode(), given.lower().encode())
