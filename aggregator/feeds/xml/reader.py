"""RSS, Atom and RDF. feedparser reads the channel, then each item alone, so that no item can affect another."""

import re
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import feedparser
from w3lib.url import add_or_replace_parameter

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url, without_tracking
from aggregator.feeds.entries import LONGEST_EXCERPT, LONGEST_TITLE, Draft, paragraphs
from aggregator.feeds.html.images import Image
from aggregator.feeds.html.text import has_markup, headline, plain_text
from aggregator.feeds.html.tokens import TAG, attributes, unescape
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.results import Feed, SplitFeed
from aggregator.feeds.xml.hints import read_hints
from aggregator.feeds.xml.repairing import NAMESPACES, aliases, repair
from aggregator.feeds.xml.splitting import split

Fields = dict[str, Any]

# Otherwise every parse searches the import path for libxml2 before it settles on expat.
feedparser.api.PREFERRED_XML_PARSERS = []

_ESCAPED_TWICE = re.compile(r"&lt;(?:p|div|img|figure)\b")
_REFERENCE = re.compile(r"&(?!lt;|gt;)#?\w++;")
_WINDOWS_MARK = re.compile("[\x80-\x9f]")  # curly quotes and dashes that were once read as Latin-1
_WORDPRESS = re.compile(r"<generator[^<>]{0,200}+>[^<]{0,20}wordpress", re.IGNORECASE)
_PAGED = re.compile(r"[?&]paged=([0-9]{1,6})")
_VIDEO_FILE = re.compile(r"\.(?:mp4|m4v|mov|webm|flv|swf)\b|/embed/|/v/", re.IGNORECASE)
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:[?#]|\Z)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Context:
    """All that an item takes from its feed."""

    is_atom: bool
    prefixes: dict[str, str]
    base: str
    base_is_stated: bool
    authors: list[str]


def read_xml(text: str, url: str) -> SplitFeed:
    parts = split(text)
    root, inner = _opened(parts.head)
    prefixes = aliases(root)
    bodies: dict[str, str] = {}
    repaired = repair(inner, prefixes, bodies)
    channel = dict(_parse(repaired, parts.is_atom).feed)
    stated_base = web_url(root.get("xml:base", ""), url)
    base = stated_base or url
    site_url = _first_url(_pages(channel), base)
    icons = [channel.get("icon", ""), channel.get("image", {}).get("href", ""), channel.get("logo", "")]
    feed = Feed(
        title=shorten(_title(channel, parts.is_atom), LONGEST_TITLE),
        description=shorten(plain_text(_html(channel.get("subtitle_detail"), bodies, parts.is_atom)), LONGEST_EXCERPT),
        site_url=without_tracking(site_url),
        icon_url=_first_url(icons, base),
        language=primary_tag(channel.get("language") or root.get("xml:lang", "")),
        self_url=_first_url([link["href"] for link in _links(channel, "self")], base),
        hub_url=_first_url([link["href"] for link in _links(channel, "hub")], base),
        next_url=_next_page(channel, parts.head, stated_base or url),
        hints=read_hints(repaired),
        cut_off=parts.cut_off,
    )
    context = _Context(
        parts.is_atom, prefixes, stated_base or feed.site_url or url, bool(stated_base), _authors(channel)
    )
    return SplitFeed(feed=feed, items=parts.items, context=repr(context), draft=lambda item: _draft(item, context))


def _draft(source: str, context: _Context) -> Draft:
    own, inner = _opened(source)
    bodies: dict[str, str] = {}
    repaired = repair(inner, context.prefixes | aliases(own), bodies)
    item = dict(_parse(f"<item>{repaired}</item>", context.is_atom).entries[0])
    own_base = web_url(own.get("xml:base", ""), context.base)
    base = own_base or context.base
    summary = item.get("summary_detail")
    contents = [detail for detail in item.get("content", ()) if re.search("text|html", detail["type"])]
    content = max(contents, key=lambda detail: len(bodies.get(detail["value"], "")), default=summary)
    content_base = web_url((content or {}).get("base", ""), base)
    guid = item.get("id") or own.get("rdf:about", "")
    is_permalink = not re.search('<guid[^>]* ispermalink="false"', repaired, re.IGNORECASE)
    permalinks = [guid] if is_permalink and guid.lower().startswith(("http://", "https://", "/")) else []
    content_html = _html(content, bodies, context.is_atom)
    return Draft(
        guid=guid,
        links=[_string(item, "feedburner_origlink"), *_pages(item), *permalinks],
        base=base,
        content_base=content_base or (base if own_base or context.base_is_stated else ""),
        title=_title(item, context.is_atom),
        authors=_authors(item) or context.authors,
        # RSS's dc:date is when the item was published, though feedparser files it under `updated`.
        published=[item.get("published", ""), *re.findall("<dc:date>([^<]*)", repaired)[:1], item.get("created", "")],
        updated=item.get("updated", ""),
        content=content_html or _as_html(bodies.get("caption", "")),
        summary=content_html if summary is content else _html(summary, bodies, context.is_atom),
        tags=[
            tag["label"] or tag["term"] or "" for tag in item.get("tags", ()) if "#kind" not in (tag["scheme"] or "")
        ],
        images=_images([*item.get("media_content", ()), *_links(item, "enclosure")]),
        thumbnails=[_image(media) for media in (*item.get("media_thumbnail", ()), item.get("image", {}))],
    )


def _opened(element: str) -> tuple[dict[str, str], str]:
    """An element's attributes, and all that follows its opening tag."""
    tag = TAG.match(element)
    return (attributes(tag["rest"]), element[tag.end() :]) if tag else ({}, "")


def _parse(repaired: str, is_atom: bool) -> Any:
    declared = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items() if f"<{prefix}:" in repaired)
    if is_atom:
        document = f'<feed xmlns="http://www.w3.org/2005/Atom"{declared}>{repaired}</feed>'
    else:
        document = f'<rss version="2.0"{declared}><channel>{repaired}</channel></rss>'
    return feedparser.parse(BytesIO(document.encode()), sanitize_html=False, resolve_relative_uris=False)


def _next_page(channel: Fields, head: str, url: str) -> str:
    """WordPress has pages too, and links to none."""
    linked = [link["href"] for relation in ("next", "prev-archive") for link in _links(channel, relation)]
    if linked or not _WORDPRESS.search(head):
        return _first_url(linked, url)
    return web_url(add_or_replace_parameter(url, "paged", str(int((_PAGED.findall(url) or [1])[0]) + 1)))


def _title(fields: Fields, is_atom: bool) -> str:
    detail = fields.get("title_detail", {"value": ""})
    is_text = is_atom and detail.get("type") == "text/plain"
    return (
        clean_line(detail["value"]) if is_text and not _REFERENCE.search(detail["value"]) else headline(detail["value"])
    )


def _html(detail: Fields | None, bodies: dict[str, str], is_atom: bool) -> str:
    if not detail:
        return ""
    value: str = detail["value"]
    return _as_html(bodies.get(value, value), is_text=is_atom and detail["type"] == "text/plain")


def _as_html(body: str, *, is_text: bool = False) -> str:
    """What a feed calls HTML may be plain text, or HTML escaped once too often."""
    body = _WINDOWS_MARK.sub(lambda mark: mark[0].encode("latin-1").decode("cp1252", "ignore"), body)
    if is_text:
        return paragraphs(unescape(body) if _REFERENCE.search(body) else body)
    if has_markup(body):
        return body
    text = unescape(body)
    return text if _ESCAPED_TWICE.match(body) and has_markup(text) and text.endswith(">") else paragraphs(text)


def _string(fields: Fields, name: str) -> str:
    """feedparser gives an element that it does not know as its attributes, if it has any."""
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _authors(fields: Fields) -> list[str]:
    return [author["name"] for author in fields.get("authors", ()) if author.get("name")]


def _links(fields: Fields, relation: str) -> list[Fields]:
    return [link for link in fields.get("links", ()) if link.get("rel", "").lower() == relation and link.get("href")]


def _pages(fields: Fields) -> list[str]:
    links = sorted(_links(fields, "alternate"), key=lambda link: "html" not in link.get("type", ""))
    return [link["href"] for link in links]


def _first_url(candidates: list[str], base: str) -> str:
    return next(filter(None, (web_url(candidate, base) for candidate in candidates)), "")


def _images(attachments: list[Fields]) -> list[Image]:
    """The attachments that are images, the widest first."""
    images = [
        image
        for image in map(_image, attachments)
        if "image" in image["kind"]
        or (_IMAGE_FILE.search(image["src"]) and "video" not in image["kind"])
        or (image["width"] and not image["kind"] and not _VIDEO_FILE.search(image["src"]))
    ]
    return sorted(images, key=lambda image: image["width"].zfill(6), reverse=True)


def _image(media: Fields) -> Image:
    return {
        "src": media.get("url") or media.get("href") or "",
        "kind": media.get("medium") or media.get("type") or "",
        # Some feeds write 0 for a size that they do not know.
        **{side: str(media.get(side, "")).lstrip("0") for side in ("width", "height")},
    }
