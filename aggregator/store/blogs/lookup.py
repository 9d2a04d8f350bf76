"""Finds the blog that is at an address."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product

from django.db.models import Q

from aggregator.core.addresses import address_key, checked_address, comparable_url
from aggregator.core.db.lookups import among
from aggregator.core.errors import Invalid
from aggregator.models import Address, Blog

MAX_BLOGS_PER_SITE = 10


def blog_with_feed(feed_url: str) -> Blog | None:
    """Returns the blog whose feed is at this address, or ever was."""
    return Blog.objects.filter(addresses__key=address_key(feed_url)).first()


def has_address(typed: str) -> Q:
    """Returns the condition that a blog has this address for its site or its feed, however the address is spelled."""
    url = checked_address("url", typed)
    site = comparable_url(url).rstrip("/")
    variations = product(("http://", "https://"), ("", "www."), ("", "/"))
    spellings = [f"{scheme}{www}{site}{slash}" for scheme, www, slash in variations]
    return Q(url__in=[url, *spellings]) | Q(pk__in=Address.objects.filter(key=address_key(url)).values("blog"))


def the_blog_at(typed: str) -> Blog:
    """Returns the one blog at this address, whatever its status. Raises `Invalid` if there is none, or several.

    A feed's address wins over a site's, which several blogs may share.
    """
    if blog := blog_with_feed(checked_address(typed, typed)):
        return blog
    found = list(Blog.objects.filter(has_address(typed)))
    if not found:
        raise Invalid(typed, "no blog has this address")
    if len(found) > 1:
        feeds = ", ".join(blog.feed_url for blog in found)
        raise Invalid(typed, f"several blogs share this site; name one feed: {feeds}")
    return found[0]


def members_with_feeds(feed_urls: Iterable[str]) -> list[int]:
    """Returns the ids of the public blogs whose feed is at any of these addresses, or ever was."""
    addresses = Address.objects.filter(among(map(address_key, feed_urls), "key"), blog__in=Blog.objects.public())
    return list(addresses.values_list("blog", flat=True))


def members_at(addresses: Sequence[str]) -> list[Blog]:
    """Returns the public blogs whose feed is at one of the addresses, or else those whose site is at the first."""
    urls = []
    for typed in addresses:
        with suppress(Invalid):
            urls.append(checked_address("url", typed))
    if not urls:
        return []
    members = Blog.objects.public().order_by("pk")
    by_feed = list(members.filter(addresses__key__in=[address_key(url) for url in urls]).distinct())
    if by_feed:
        return by_feed
    return list(members.filter(has_address(urls[0]))[:MAX_BLOGS_PER_SITE])
