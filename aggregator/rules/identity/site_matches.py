"""How good a blog's claim to an article is. Nothing here depends on when a post came, or on whether it is public."""

import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from aggregator.core.addresses import comparable_url, domain_of
from aggregator.core.urls import web_url
from aggregator.rules.identity.addresses import names_in

TAG_URI = re.compile(r"tag:(?:[^@,]*@)?([\w.-]+),")


class Home(NamedTuple):
    """Where a blog is."""

    feed_url: str
    site_url: str
    is_site_vouched_for: bool  # a person said that the site is the blog's


class SiteMatch(NamedTuple):
    """How surely an address is on a blog's site. Any feed can name any site, so what cannot be forged comes first."""

    is_proved: bool  # the feed is served from that domain, or a person said that the site is the blog's
    shared_names: int  # how much of the address that feed or site also names, as /feed/@ann does of /@ann/rain
    is_under_site: bool
    is_on_host: bool


def addresses_of(guid: str, link: str) -> set[str]:
    """Where a post says that its article is."""
    named = TAG_URI.match(guid)
    return {comparable_url(url) for url in (link, web_url(f"https://{named[1]}/" if named else guid)) if url}


def site_matches(addresses: Iterable[str], home: Home) -> list[SiteMatch]:
    """The best comes first, so that two blogs' lists compare as their claims do."""
    return sorted((_claim_on(address, home) for address in addresses), reverse=True)


def _claim_on(address: str, home: Home) -> SiteMatch:
    site = comparable_url(home.site_url).rstrip("/") if home.site_url else ""
    host, feed_host = address.partition("/")[0], comparable_url(home.feed_url).partition("/")[0]
    is_on_host = host == site.partition("/")[0]
    is_on_feeds_port = host.partition(":")[2] == feed_host.partition(":")[2]
    proofs = []
    if is_on_feeds_port and domain_of(f"//{host}") == domain_of(home.feed_url):
        proofs.append(home.feed_url)
    if is_on_host and home.is_site_vouched_for:
        proofs.append(home.site_url)
    proved_names = {name for url in proofs for name in names_in(url)}
    shared_names = list(takewhile(proved_names.__contains__, names_in(f"//{address}")))
    is_under_site = is_on_host and f"{address}/".startswith(f"{site}/")
    return SiteMatch(bool(proofs), len(shared_names), is_under_site, is_on_host)
