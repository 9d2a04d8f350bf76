"""Where a web page's feed may be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from aggregator.core.urls import header_links, web_url
from aggregator.feeds.html.tokens import TAG, UNSEEN, attributes

_MOST_DECLARED, _MOST_LINKED = 3, 3
_FEED_TYPE = re.compile(
    r"\s*(?:application|text)/(?:(?:x[.-])?(?:rss|atom|rdf)(?:\+xml)?|feed\+json|xml|json)\s*(?:;|\Z)"
)
_NO_FEED = re.compile(r"wp-json|rest_route=|oembed|sitemap", re.IGNORECASE)
_COMMENTS = re.compile(r"(?<![a-z])comments?(?![a-z])|kommentare|commentaires|comentarios|commenti\b", re.IGNORECASE)
_NAMES_A_FEED = re.compile(r"(?<![a-z])(?:rss2?|atom|feeds?)(?![a-z])|\.(?:xml|rdf)\Z", re.IGNORECASE)
_FEED_SERVICE = re.compile(r"feeds2?\.feedburner\.com|feed(?:press\.me|\.press)|feeds\.feedblitz\.com")
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_CONVENTIONS = ("feed/", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss/", "feeds/posts/default")
_TAG_PAGE = re.compile(
    r"/(?:categor(?:y|ies)|tags?|tagged|labels?|topics?|authors?)/(?:[^/?#]+/)?(?P<path>[^/?#]+?)(?:\.html?)?/?(?:[?#]|\Z)"
    r"|[?&](?:cat|category_name|tag|author)=(?P<query>[^&#]+)",
    re.IGNORECASE,
)
_LATER_PAGE = re.compile(r"/page/\d+/?(?=[?#]|\Z)")
_YOUTUBE = re.compile(r"(https?://[^/]+)/channel/(UC[\w-]{22})\b")


@dataclass(frozen=True)
class Leads:
    """Addresses to try for a page's feed, the best first."""

    named: list[str]  # by the page itself
    guessed: list[str]
    next_page: str = ""  # where the page only sends its reader on
    tag: str = ""  # for the page of a tag, a category or an author
    site_feed: str = ""  # which such a page names, but which is not its own


def leads_in(page: bytes, *, url: str, content_type: str = "", link_header: str = "") -> Leads:
    declared: dict[str, tuple[bool, ...]] = {}  # posts before comments, the page's own before the site's, XML first
    linked: dict[str, None] = {}
    next_page, canonical = "", url
    for name, link, address in _links(html_to_unicode(content_type, page)[1], url, link_header):
        words = f"{link.get('title', '')} {address.split('/', 3)[3:]}"
        if name == "meta":
            next_page = next_page or address
        elif _is_declared(link, address):
            ranks = bool(_COMMENTS.search(words)), not _is_below(address, url), "json" in link.get("type", "")
            declared.setdefault(address, ranks)
        elif name == "a" and _is_linked(link, address, url) and not _COMMENTS.search(words):
            linked[address] = None
        elif link.get("rel") == "canonical":
            canonical = address
    named = [*sorted(declared, key=declared.__getitem__), *linked]
    if channel := _YOUTUBE.match(canonical) or _YOUTUBE.match(url):
        return Leads(named[:1], [f"{channel[1]}/feeds/videos.xml?channel_id={channel[2]}"])
    if found := _TAG_PAGE.search(first_page := _LATER_PAGE.sub("", url)):
        tag = found["path"] or found["query"]
        own = [address for address in named if is_about(address, tag)]
        whole = next((address for address in named if address not in own), "")
        return Leads(own[:_MOST_DECLARED], _feeds_of_tag(first_page, tag), tag=tag, site_feed=whole)
    best = [*named[: min(len(declared), _MOST_DECLARED)], *named[len(declared) :][:_MOST_LINKED]]
    return Leads(best, likely_feeds(url), "" if next_page == url else next_page)


def is_about(feed_url: str, tag: str) -> bool:
    term, rest = re.escape(unquote(tag)), unquote("/" + "".join(feed_url.split("/", 3)[3:]))
    return bool(re.search(rf"(?<![^\W_]){term}(?![^\W_])", rest, re.IGNORECASE))


def likely_feeds(url: str) -> list[str]:
    """Where blog platforms put their feeds: beside the page, then at the site's root."""
    site, folder = _site_and_folder(url)
    if site == "https://medium.com/":
        return [f"{site}feed/{folder.partition('/')[0]}"]
    if not folder:
        return [site + name for name in _CONVENTIONS]
    return [f"{site}{folder}/{name}" for name in _CONVENTIONS[:5]] + [site + name for name in _CONVENTIONS[:3]]


def _feeds_of_tag(url: str, tag: str) -> list[str]:
    site, folder = _site_and_folder(url)
    if folder.startswith("search/label/"):  # Blogger
        return [f"{site}feeds/posts/default/-/{tag}"]
    if tag not in folder:  # WordPress, with plain addresses
        return [f"{url.partition('#')[0]}&feed=rss2"]
    return [*(f"{site}{folder}/{name}" for name in _CONVENTIONS[:6]), f"{site}feed/{folder}"]


def _site_and_folder(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/", re.sub(r"[^/]*\.(?:html?|php|aspx?)\Z", "", parts.path).strip("/")


def _links(html: str, url: str, link_header: str) -> Iterator[tuple[str, dict[str, str], str]]:
    """The name, attributes and address of all that leads elsewhere. An anchor's text counts as its title."""
    yield from (
        ("link", link, address) for link in header_links(link_header) if (address := web_url(link["href"], url))
    )
    base, html = "", UNSEEN.sub("", html.replace("noscript>", "div>"))
    for tag in TAG.finditer(html):
        name = tag["name"].lower()
        if tag["slash"] or name not in ("base", "link", "a", "meta"):
            continue
        link = attributes(tag["rest"])
        if name == "meta":
            refresh = link.get("http-equiv", "").lower() == "refresh" and _REFRESH.match(link.get("content", "")[:2100])
            link["href"] = refresh[1] if refresh else ""
        elif name == "a":
            link.setdefault("title", html[tag.end() : tag.end() + 30].partition("<")[0])
        address = web_url(re.sub(r"(?i)^\s*feed:(?:(?=//)|(?=http))", "", link.get("href", "")), base or url)
        if name == "base":
            base = base or address
        elif address:
            yield name, link, address


def _is_below(address: str, page: str) -> bool:
    """All is below a home page, even a feed that a service hosts."""
    return not urlsplit(page).path.strip("/") or address.startswith(page.rstrip("/") + "/")


def _is_declared(link: dict[str, str], address: str) -> bool:
    relations = link.get("rel", "").lower().split()
    is_typed = "alternate" in relations and _FEED_TYPE.match(link.get("type", "").lower())
    return bool(is_typed or "feed" in relations) and not _NO_FEED.search(address)


def _is_linked(link: dict[str, str], address: str, page: str) -> bool:
    """A blogroll links to other people's feeds, so only the page's own host and the feed services count."""
    host, own = (urlsplit(each).netloc.lower().removeprefix("www.") for each in (address, page))
    if host not in (own, f"feeds.{own}"):
        return bool(_FEED_SERVICE.fullmatch(host))
    last = address.rstrip("/").rpartition("/")[2]
    return bool(_NAMES_A_FEED.search(last) or _NAMES_A_FEED.search(link["title"])) and not _NO_FEED.search(address)
