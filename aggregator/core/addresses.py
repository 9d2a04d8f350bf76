"""When two addresses name the same thing, and who hosts them."""

import ipaddress
import re
from functools import cache
from urllib.parse import unquote, urlsplit

from publicsuffixlist import PublicSuffixList

from aggregator.core.errors import Invalid
from aggregator.core.hashing import hash64
from aggregator.core.urls import ascii_host, typed_address, without_tracking

PLAIN = re.compile(r"https?://(?:www\.)?+([a-z0-9.-]++)((?:/[\w./~-]*+)?)", re.ASCII)
REFERRER = re.compile(r"ref=[a-z.-]++")  # too common a name to drop from a published link, but it tells no two apart


def checked_address(parameter: str, typed: str) -> str:
    """The address that a person typed for this parameter."""
    try:
        return typed_address(typed)
    except ValueError as error:
        raise Invalid(parameter, str(error)) from None


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")


def comparable_url(url: str) -> str:
    """An address without what changes while the page stays the same: scheme, www, last slash, escapes, tracking.

    `%00` stays escaped, because PostgreSQL refuses any text that holds a NUL.
    """
    return _unescaped(url).replace("\0", "%00")


def _unescaped(url: str) -> str:
    if plain := PLAIN.fullmatch(url):  # as most are, and a poll compares forty
        return f"{plain[1]}/{plain[2].removesuffix('/index.html').rstrip('/')[1:]}"
    parts = urlsplit(without_tracking(url))
    host = parts.netloc.lower().rpartition("@")[2].removeprefix("www.").removesuffix(":80").removesuffix(":443")
    query = "&".join(sorted(pair for pair in parts.query.split("&") if pair and not REFERRER.fullmatch(pair)))
    path = parts.path.removesuffix("/index.html").rstrip("/")
    return host + "/" + unquote(f"{path[1:]}?{query}#{parts.fragment}", errors="backslashreplace").rstrip("?#")


def on_same_host(one: str, other: str) -> bool:
    """Whatever their schemes or a www. Another port may be another's server."""
    return comparable_url(one).partition("/")[0] == comparable_url(other).partition("/")[0]


def link_key(url: str) -> int:
    """As `Post.link_key` has it."""
    return hash64(comparable_url(url)) if url else 0


def address_key(feed_url: str) -> int:
    site, slash, rest = _unescaped(feed_url.partition("#")[0]).partition("/")
    host, colon, port = site.partition(":")
    return hash64(ascii_host(host) + colon + port + slash + rest)


def platform_of(url: str) -> str:
    """Who answers for a host: all of blogspot.com is one platform."""
    return _registered(host_of(url), only_icann=True)


def domain_of(url: str) -> str:
    """Who writes at a host: each blog on blogspot.com has a domain of its own."""
    return _registered(host_of(url), only_icann=False)


def _registered(host: str, only_icann: bool) -> str:
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        return (_suffixes(only_icann).privatesuffix(ascii_host(host)) or host)[:255]


@cache
def _suffixes(only_icann: bool) -> PublicSuffixList:
    return PublicSuffixList(only_icann=only_icann)
