"""A site that was built with its author's development server for an address."""

import ipaddress
import re
from dataclasses import replace
from urllib.parse import urlsplit

from aggregator.core.addresses import host_of
from aggregator.core.urls import web_url
from aggregator.feeds.entries import Draft

_OWN_MACHINE = re.compile(
    r"https?://(?:(?:[\w-]+\.)*localhost|[\w-]+\.local|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|192\.168\.\d+\.\d+)(?::\d+)?(?=/|\Z)",
    re.IGNORECASE,
)


def real_origin(*addresses: str) -> str:
    """The scheme and host of the first that readers could reach."""
    for url in filter(None, addresses):
        try:
            is_public = ipaddress.ip_address(host_of(url)).is_global
        except ValueError:
            is_public = not _OWN_MACHINE.match(url)
        if is_public:
            return "{}://{}".format(*urlsplit(url)[:2])
    return ""


def moved_home(url: str, feed_url: str, origin: str) -> str:
    local = _local_origin(url, feed_url)
    return origin + url.removeprefix(local) if local and origin else url


def with_links_home(draft: Draft, feed_url: str, origin: str) -> Draft:
    """Where the item's own link is local. Its text may speak of localhost, so only attributes change there."""
    local = next((_local_origin(url, feed_url) for link in draft.links if (url := web_url(link, draft.base))), "")
    if not local or not origin:
        return draft

    def home(url: str) -> str:
        return moved_home(url, feed_url, origin)

    def in_html(html: str) -> str:
        return re.sub(rf"""(?<==["']){re.escape(local)}""", lambda _: origin, html)

    return replace(
        draft,
        guid=home(draft.guid),
        links=[home(link) for link in draft.links],
        base=home(draft.base),
        content_base=home(draft.content_base),
        content=in_html(draft.content),
        summary=in_html(draft.summary),
        files=[replace(file, url=home(file.url)) for file in draft.files],
        thumbnails=[replace(file, url=home(file.url)) for file in draft.thumbnails],
    )


def _local_origin(url: str, feed_url: str) -> str:
    """A feed that is itself fetched from there means what it says."""
    local = _OWN_MACHINE.match(url)
    return local[0] if local and host_of(local[0]) != host_of(feed_url) else ""
