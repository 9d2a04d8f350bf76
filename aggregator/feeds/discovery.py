"""Lists the addresses at which a web page's feed may be: those that the page names, and those that are usual."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from w3lib.encoding import html_to_unicode

from aggregator.core.urls import header_links, web_url
from aggregator.feeds.html.tokens import INVISIBLE, TAG, parse_attributes

_MAX_DECLARED_FEEDS = 3
_MAX_LINKED_FEEDS = 3
_MAX_REFRESH_LENGTH = 2100
_MAX_ANCHOR_TEXT_LENGTH = 30

# Matches the media types of feeds, such as "application/rss+xml", "application/x.atom+xml" and "text/xml".
_FEED_TYPE = re.compile(
    r"\s*(?:application|text)/(?:(?:x[.-])?(?:rss|atom|rdf)(?:\+xml)?|feed\+json|xml|json)\s*(?:;|\Z)"
)
_NOT_A_FEED_URL = re.compile(r"wp-json|rest_route=|oembed|sitemap", re.IGNORECASE)
_COMMENTS = re.compile(r"(?<![a-z])comments?(?![a-z])|kommentare|commentaires|comentarios|commenti\b", re.IGNORECASE)
# Matches the whole word "rss", "atom" or "feed", or the ending ".xml" or ".rdf".
_FEED_WORD = re.compile(r"(?<![a-z])(?:rss2?|atom|feeds?)(?![a-z])|\.(?:xml|rdf)\Z", re.IGNORECASE)
_FEED_SERVICE_HOST = re.compile(r"feeds2?\.feedburner\.com|feed(?:press\.me|\.press)|feeds\.feedblitz\.com")
_FEED_SCHEME = re.compile(r"(?i)^\s*feed:(?:(?=//)|(?=http))")  # It starts "feed://host/" and "feed:https://host/".
# Captures the address in a refresh such as "0; url=/blog/".
_REFRESH_URL = re.compile(r"""\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_TAG_PAGE = re.compile(
    r"""
    # The tag is in the path, as in "/tag/tea/" or "/category/drinks/tea.html".
    /(?:categor(?:y|ies)|tags?|tagged|labels?|topics?|authors?)/(?:[^/?#]+/)?
    (?P<path>[^/?#]+?) (?:\.html?)? /? (?:[?#]|\Z)
    # Or it is in the query, as in "?tag=tea".
    | [?&](?:cat|category_name|tag|author)=(?P<query>[^&#]+)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PAGE_NUMBER = re.compile(r"/page/\d+/?(?=[?#]|\Z)")
_PAGE_FILE_NAME = re.compile(r"[^/]*\.(?:html?|php|aspx?)\Z")
_YOUTUBE_PAGE = re.compile(r"(?P<site>https?://[^/]+)/channel/(?P<id>UC[\w-]{22})\b")

# Each guess costs a request, so the rarer paths are tried in fewer places.
_COMMONEST_PATHS = ("feed/", "feed.xml", "rss.xml")
_PATHS_IN_FOLDER = (*_COMMONEST_PATHS, "atom.xml", "index.xml")
_PATHS_OF_TAG = (*_PATHS_IN_FOLDER, "rss/")
_PATHS_AT_ROOT = (*_PATHS_OF_TAG, "feeds/posts/default")


@dataclass(frozen=True)
class FeedCandidates:
    """Holds the addresses to try for a page's feed. Each list has the best first."""

    named: list[str]  # The page itself declares or links to these.
    guessed: list[str]
    next_page: str = ""  # The page only redirects its visitor to this one.
    tag: str = ""  # The page lists the posts of this tag, category or author.
    site_feed: str = ""  # Such a page names this feed, which is the whole site's and not its own.


class _Link(NamedTuple):
    element: str
    attributes: dict[str, str]
    url: str


def find_feed_candidates(page: bytes, *, url: str, content_type: str = "", link_header: str = "") -> FeedCandidates:
    _, html = html_to_unicode(content_type, page)
    ranks: dict[str, tuple[bool, ...]] = {}  # Its keys are the feeds that the page declares.
    linked: dict[str, None] = {}  # Its keys are the feeds that the page's anchors lead to, in order.
    next_page = ""
    canonical = url
    for link in _links_in(html, url, link_header):
        if link.element == "meta":
            next_page = next_page or link.url
        elif _declares_feed(link):
            ranks.setdefault(link.url, _rank(link, url))
        elif link.element == "a" and _links_to_own_feed(link, url) and not _is_for_comments(link):
            linked[link.url] = None
        elif link.attributes.get("rel") == "canonical":
            canonical = link.url
    declared = sorted(ranks, key=lambda feed_url: ranks[feed_url])
    named = [*declared, *linked]

    if youtube := _YOUTUBE_PAGE.match(canonical) or _YOUTUBE_PAGE.match(url):
        return FeedCandidates(named[:1], [f"{youtube['site']}/feeds/videos.xml?channel_id={youtube['id']}"])

    first_page = _PAGE_NUMBER.sub("", url)
    if tag_page := _TAG_PAGE.search(first_page):
        tag = tag_page["path"] or tag_page["query"]
        tag_feeds = [feed_url for feed_url in named if mentions_tag(feed_url, tag)]
        site_feed = next((feed_url for feed_url in named if feed_url not in tag_feeds), "")
        return FeedCandidates(
            tag_feeds[:_MAX_DECLARED_FEEDS], _likely_tag_feeds(first_page, tag), tag=tag, site_feed=site_feed
        )

    best = declared[:_MAX_DECLARED_FEEDS] + list(linked)[:_MAX_LINKED_FEEDS]
    return FeedCandidates(best, likely_feeds(url), next_page="" if next_page == url else next_page)


def mentions_tag(feed_url: str, tag: str) -> bool:
    """Returns whether the tag stands as a whole word in the path or the query of a feed's address."""
    whole_word = rf"(?<![^\W_]){re.escape(unquote(tag))}(?![^\W_])"
    return bool(re.search(whole_word, unquote("/" + _after_host(feed_url)), re.IGNORECASE))


def likely_feeds(url: str) -> list[str]:
    """Returns the addresses at which blog platforms put their feeds: beside the page first, then at the site's root."""
    site, folder = _site_and_folder(url)
    if site == "https://medium.com/":
        return [f"{site}feed/{folder.partition('/')[0]}"]
    if not folder:
        return [site + path for path in _PATHS_AT_ROOT]
    return [f"{site}{folder}/{path}" for path in _PATHS_IN_FOLDER] + [site + path for path in _COMMONEST_PATHS]


def _likely_tag_feeds(url: str, tag: str) -> list[str]:
    site, folder = _site_and_folder(url)
    if folder.startswith("search/label/"):  # This is a page of Blogger's.
        return [f"{site}feeds/posts/default/-/{tag}"]
    if tag not in folder:  # This is WordPress without pretty addresses, which has the tag in the query.
        return [f"{url.partition('#')[0]}&feed=rss2"]
    return [*(f"{site}{folder}/{path}" for path in _PATHS_OF_TAG), f"{site}feed/{folder}"]


def _site_and_folder(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}/", _PAGE_FILE_NAME.sub("", parts.path).strip("/")


def _after_host(url: str) -> str:
    return "".join(url.split("/", 3)[3:])


def _links_in(html: str, page_url: str, link_header: str) -> Iterator[_Link]:
    """Yields the links of the Link header, then the page's `link` elements, anchors and refreshes.

    An anchor with no title has the start of its text as one.
    """
    for attributes in header_links(link_header):
        if url := web_url(attributes["href"], page_url):
            yield _Link("link", attributes, url)

    html = INVISIBLE.sub("", html.replace("noscript>", "div>"))  # A link or a refresh in `noscript` still counts.
    base = ""
    for tag in TAG.finditer(html):
        element = tag["name"].lower()
        if tag["slash"] or element not in ("base", "link", "a", "meta"):
            continue
        attributes = parse_attributes(tag["rest"])
        if element == "a":
            following = html[tag.end() : tag.end() + _MAX_ANCHOR_TEXT_LENGTH]
            attributes.setdefault("title", following.partition("<")[0])
        written_url = _refresh_url(attributes) if element == "meta" else attributes.get("href", "")
        url = web_url(_FEED_SCHEME.sub("", written_url), base or page_url)
        if element == "base":
            base = base or url
        elif url:
            yield _Link(element, attributes, url)


def _refresh_url(meta_attributes: dict[str, str]) -> str:
    if meta_attributes.get("http-equiv", "").lower() != "refresh":
        return ""
    refresh = _REFRESH_URL.match(meta_attributes.get("content", "")[:_MAX_REFRESH_LENGTH])
    return refresh[1] if refresh else ""


def _rank(link: _Link, page_url: str) -> tuple[bool, ...]:
    """Returns a key that sorts posts before comments, the page's own feed before the site's, and XML before JSON."""
    return _is_for_comments(link), not _is_below(link.url, page_url), "json" in link.attributes.get("type", "")


def _is_for_comments(link: _Link) -> bool:
    return bool(_COMMENTS.search(f"{link.attributes.get('title', '')} {_after_host(link.url)}"))


def _is_below(url: str, page_url: str) -> bool:
    """Returns whether an address is under a page's. Every address counts as under a home page, even on another host."""
    is_home_page = not urlsplit(page_url).path.strip("/")
    return is_home_page or url.startswith(page_url.rstrip("/") + "/")


def _declares_feed(link: _Link) -> bool:
    if _NOT_A_FEED_URL.search(link.url):
        return False
    relations = link.attributes.get("rel", "").lower().split()
    has_feed_type = bool(_FEED_TYPE.match(link.attributes.get("type", "").lower()))
    return "feed" in relations or ("alternate" in relations and has_feed_type)


def _links_to_own_feed(anchor: _Link, page_url: str) -> bool:
    # A blogroll links to other people's feeds, so only the page's own host and the feed services count.
    host = _bare_host(anchor.url)
    page_host = _bare_host(page_url)
    if host not in (page_host, f"feeds.{page_host}"):
        return bool(_FEED_SERVICE_HOST.fullmatch(host))
    if _NOT_A_FEED_URL.search(anchor.url):
        return False
    last_segment = anchor.url.rstrip("/").rpartition("/")[2]
    return bool(_FEED_WORD.search(last_segment) or _FEED_WORD.search(anchor.attributes["title"]))


def _bare_host(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")
