"""Measures how well an article's address matches a blog's own site, to decide which blog's copy is the original.

Nothing here depends on when a post came, or on whether it is public.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from aggregator.core.addresses import comparable_url, domain_of
from aggregator.core.urls import web_url
from aggregator.rules.identity.addresses import owner_names

# Captures the domain in a guid such as "tag:ann.example,2024:post-1" or "tag:ann@ann.example,2024:post-1".
_TAG_URI = re.compile(r"tag:(?:[^@,]*@)?([\w.-]+),")


class BlogAddresses(NamedTuple):
    """Holds the addresses at which a blog is."""

    feed_url: str
    site_url: str
    is_site_vouched_for: bool  # A person said that the site is the blog's.


class SiteMatch(NamedTuple):
    """Says how surely an address is on a blog's site. A greater tuple is a better match.

    Any feed can name any site, so the fields that cannot be forged come first.
    """

    is_proved: bool  # The feed is served from the address's domain, or a person said that the site is the blog's.
    shared_names: int  # The proof shares this many leading names with the address: /feed/@ann has one of /@ann/rain.
    is_under_site: bool
    is_on_host: bool


def addresses_of(guid: str, link: str) -> set[str]:
    """Returns the addresses, in comparable form, at which a post's link and guid say that its article is."""
    tag_uri = _TAG_URI.match(guid)
    guid_url = web_url(f"https://{tag_uri[1]}/" if tag_uri else guid)
    return {comparable_url(url) for url in (link, guid_url) if url}


def site_matches(addresses: Iterable[str], home: BlogAddresses) -> list[SiteMatch]:
    """Returns each address's match with a blog's site, best first, so that the lists of two blogs can be compared."""
    return sorted((_site_match(address, home) for address in addresses), reverse=True)


def _site_match(address: str, home: BlogAddresses) -> SiteMatch:
    site = comparable_url(home.site_url).rstrip("/") if home.site_url else ""
    host = _host_and_port(address)
    is_on_host = host == _host_and_port(site)
    is_under_site = is_on_host and f"{address}/".startswith(f"{site}/")

    proving_urls = []
    has_port_of_feed = _port(address) == _port(comparable_url(home.feed_url))
    if has_port_of_feed and domain_of(f"//{host}") == domain_of(home.feed_url):
        proving_urls.append(home.feed_url)
    if is_on_host and home.is_site_vouched_for:
        proving_urls.append(home.site_url)
    proved_names = {name for url in proving_urls for name in owner_names(url)}
    shared_names = list(takewhile(lambda name: name in proved_names, owner_names(f"//{address}")))
    return SiteMatch(bool(proving_urls), len(shared_names), is_under_site, is_on_host)


def _host_and_port(comparable_address: str) -> str:
    return comparable_address.partition("/")[0]


def _port(comparable_address: str) -> str:
    return _host_and_port(comparable_address).partition(":")[2]
