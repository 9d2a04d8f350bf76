"""Which blog is at an address."""

from collections.abc import Sequence
from contextlib import suppress

from django.db.models import Q

from aggregator.core.addresses import address_key, checked_address, comparable_url
from aggregator.core.errors import Invalid
from aggregator.models import Address, Blog

SHARING_A_SITE = 10


def blog_with_feed(feed_url: str) -> Blog | None:
    """Under any address that its feed has had."""
    return Blog.objects.filter(addresses__key=address_key(feed_url)).first()


def has_address(typed: str) -> Q:
    """As its site's address or its feed's."""
    url = checked_address("url", typed)
    site = comparable_url(url).rstrip("/")
    spellings = [
        f"{start}{www}{site}{end}" for start in ("http://", "https://") for www in ("", "www.") for end in ("", "/")
    ]
    return Q(url__in=[url, *spellings]) | Q(pk__in=Address.objects.filter(key=address_key(url)).values("blog"))


def the_blog_at(typed: str) -> Blog:
    """Whatever its status. A feed's address wins over a site's, which several blogs may share."""
    if blog := blog_with_feed(checked_address(typed, typed)):
        return blog
    found = list(Blog.objects.filter(has_address(typed)))
    if not found:
        raise Invalid(typed, "no blog has this address")
    if len(found) > 1:
        feeds = ", ".join(blog.feed_url for blog in found)
        raise Invalid(typed, f"several blogs share this site; name one feed: {feeds}")
    return found[0]


def members_at(addresses: Sequence[str]) -> list[Blog]:
    """The public blogs whose feed is at one of the addresses; or else, those whose site is at the first."""
    urls = []
    for typed in addresses:
        with suppress(Invalid):
            urls.append(checked_address("url", typed))
    members = Blog.objects.public().order_by("pk")
    if by_feed := list(members.filter(addresses__key__in=list(map(address_key, urls))).distinct()):
        return by_feed
    return list(members.filter(has_address(urls[0]))[:SHARING_A_SITE]) if urls else []
