"""Finds a blog's feed from one of its pages."""

import re
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from aggregator.feeds.links import web_url
from aggregator.feeds.tokens import TAG, UNSEEN, attributes

_MOST_FEEDS = 20
_FEED_TYPE = re.compile(
    r"\s*(?:application|text)/(?:(?:x[.-])?(?:rss|atom|rdf)(?:\+xml)?|feed\+json|xml|json)\s*(?:;|\Z)"
)
_NO_FEED = re.compile(r"wp-json|rest_route=|oembed|sitemap", re.IGNORECASE)
_COMMENTS = re.compile(r"(?<![a-z])comments?(?![a-z])|kommentare|commentaires|comentarios|commenti\b", re.IGNORECASE)
_CONVENTIONS = ("feed/", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss/", "feeds/posts/default")


def declared_feeds(page: bytes, *, url: str, content_type: str = "") -> list[str]:
    """Best first: posts before comments, XML before JSON, and otherwise in the page's order."""
    _, html = html_to_unicode(content_type, page)
    base = ""
    ranks: dict[str, tuple[bool, bool]] = {}
    for tag in TAG.finditer(UNSEEN.sub("", html)):
        name = tag["name"].lower()
        if name not in ("base", "link"):
            continue
        link = attributes(tag["rest"])
        href = re.sub(r"(?i)^\s*feed:(?:(?=//)|(?=http))", "", link.get("href", ""))
        address = web_url(href, base or url)
        if name == "base":
            base = base or address
        elif address and _is_feed(link, address):
            words = f"{link.get('title', '')} {address.split('/', 3)[3:]}"
            ranks.setdefault(address, (bool(_COMMENTS.search(words)), "json" in link.get("type", "")))
    return sorted(ranks, key=ranks.__getitem__)[:_MOST_FEEDS]


def likely_feeds(url: str) -> list[str]:
    """Where blog platforms put their feeds: beside the page, then at the site's root."""
    if not (page := web_url(url)):
        return []
    parts = urlsplit(page)
    site = f"{parts.scheme}://{parts.netloc}/"
    folder = re.sub(r"[^/]*\.(?:html?|php|aspx?)\Z", "", parts.path).strip("/")
    if parts.hostname == "medium.com":
        return [f"{site}feed/{folder.partition('/')[0]}"]
    if not folder:
        return [site + name for name in _CONVENTIONS]
    return [f"{site}{folder}/{name}" for name in _CONVENTIONS[:5]] + [site + name for name in _CONVENTIONS[:3]]


def _is_feed(link: dict[str, str], address: str) -> bool:
    relations = link.get("rel", "").lower().split()
    is_typed = "alternate" in relations and _FEED_TYPE.match(link.get("type", "").lower())
    return bool(is_typed or "feed" in relations) and not _NO_FEED.search(address)
