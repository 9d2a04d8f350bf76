"""Tells when two addresses name the same thing, and who hosts them."""

import ipaddress
import re
from functools import cache
from urllib.parse import unquote, urlsplit

from publicsuffixlist import PublicSuffixList

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.core.hashing import hash64
from aggregator.core.urls import ascii_host, typed_address, without_tracking

# This matches an address with no port, escape, query or fragment. Its groups are the host and the path.
PLAIN_ADDRESS = re.compile(r"https?://(?:www\.)?+([a-z0-9.-]++)((?:/[\w./~-]*+)?)", re.ASCII)
# `ref` is too common a name to drop from a published link, but a referrer's name tells no two pages apart.
REFERRER = re.compile(r"ref=[a-z.-]++")
MAX_DOMAIN_LENGTH = 255


def checked_address(parameter: str, typed: str) -> str:
    """Returns the address that a person meant by what they typed. Raises Invalid, naming the parameter, if none."""
    try:
        return typed_address(typed)
    except ValueError as error:
        raise Invalid(parameter, str(error), Code.INVALID_ADDRESS) from None


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")


def comparable_url(url: str) -> str:
    """Returns the address without what may vary for one page: scheme, www, last slash, escapes and tracking.

    `%00` stays escaped, because PostgreSQL refuses any text that holds a NUL.
    """
    return _unescaped(url).replace("\0", "%00")


def _unescaped(url: str) -> str:
    if plain := PLAIN_ADDRESS.fullmatch(url):  # Most addresses take this quick way, and a poll compares forty.
        host, path = plain.groups()
        return f"{host}/{_bare_path(path)}"
    parts = urlsplit(without_tracking(url))
    host = parts.netloc.lower().rpartition("@")[2]
    host = host.removeprefix("www.").removesuffix(":80").removesuffix(":443")
    pairs = [pair for pair in parts.query.split("&") if pair and not REFERRER.fullmatch(pair)]
    query = "&".join(sorted(pairs))
    rest = unquote(f"{_bare_path(parts.path)}?{query}#{parts.fragment}", errors="backslashreplace")
    return f"{host}/{rest.rstrip('?#')}"


def _bare_path(path: str) -> str:
    """Returns the path without its first slash, its last slashes or an index.html."""
    return path.removesuffix("/index.html").rstrip("/")[1:]


def on_same_host(one: str, other: str) -> bool:
    """Compares hosts and ports, ignoring the scheme and a www. Another port may be someone else's server."""
    return host_and_port(one) == host_and_port(other)


def host_and_port(url: str) -> str:
    """Returns the host and any port, in the spelling of `comparable_url` but with the host in ASCII."""
    return _in_ascii(comparable_url(url).partition("/")[0])


def _in_ascii(site: str) -> str:
    """Takes a host and any port."""
    host, colon, port = site.partition(":")
    return ascii_host(host) + colon + port


def link_key(url: str) -> int:
    """Returns the hash that `Post.link_key` stores for this link, or 0 for no link."""
    return hash64(comparable_url(url)) if url else 0


def address_key(feed_url: str) -> int:
    """Returns a hash that is the same for every spelling of a feed's address."""
    site, slash, rest = _unescaped(feed_url.partition("#")[0]).partition("/")
    return hash64(_in_ascii(site) + slash + rest)


def platform_of(url: str) -> str:
    """Returns the domain of whoever runs the address's server. All of blogspot.com is one platform."""
    return _registered_domain(host_of(url), only_icann=True)


def domain_of(url: str) -> str:
    """Returns the domain of whoever writes at the address. Each blog on blogspot.com has a domain of its own."""
    return _registered_domain(host_of(url), only_icann=False)


def _registered_domain(host: str, only_icann: bool) -> str:
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        domain = _suffixes(only_icann).privatesuffix(ascii_host(host)) or host
        return domain[:MAX_DOMAIN_LENGTH]


@cache
def _suffixes(only_icann: bool) -> PublicSuffixList:
    return PublicSuffixList(only_icann=only_icann)
