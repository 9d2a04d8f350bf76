"""RSS, Atom and RDF. Each item is repaired alone before feedparser reads it, so that none can affect another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url, without_tracking
from aggregator.feeds.entries import LONGEST_TITLE, Draft, paragraphs
from aggregator.feeds.html.text import has_markup, headline, plain_text
from aggregator.feeds.html.tokens import TAG, attributes, unescape
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.results import Feed, SplitFeed
from aggregator.feeds.xml.elements import text_of
from aggregator.feeds.xml.hints import read_hints
from aggregator.feeds.xml.media import read_media
from aggregator.feeds.xml.repairing import NAMESPACES, Child, aliases, children_of, repair
from aggregator.feeds.xml.splitting import split
from aggregator.feeds.xml.wordpress import is_wordpress

Fields = dict[str, Any]

_ESCAPED_TWICE = re.compile(r"&lt;(?:p|div|img|figure)\b")
_REFERENCE = re.compile(r"&(?!lt;|gt;)#?\w++;")
_WINDOWS_MARK = re.compile("[\x80-\x9f]")  # curly quotes and dashes that were once read as Latin-1
_PUBLISHED = ("pubdate", "published", "issued", "dcterms:issued", "dc:date", "created", "dcterms:created")
_UPDATED = ("updated", "modified", "dcterms:modified")
_TIME_ELEMENT = re.compile(r'<time [^<>]*?datetime="([^"]++)"')  # as Drupal prints a date
_LONGEST_VALUE = 2000


@dataclass(frozen=True, slots=True)
class _Context:
    """All that an item takes from its feed."""

    is_atom: bool
    prefixes: dict[str, str]
    base: str
    base_is_stated: bool
    authors: list[str]


class _Item(NamedTuple):
    attributes: dict[str, str]
    prefixes: dict[str, str]
    children: list[Child]
    xml: str  # for feedparser
    bodies: dict[str, str]


def read_xml(text: str, url: str) -> SplitFeed:
    parts = split(text)
    root, inner = _opened(parts.head)
    prefixes = aliases(root)
    bodies: dict[str, str] = {}
    children = children_of(inner, prefixes)
    stated_base = web_url(root.get("xml:base", ""), url)
    if in_rss := next((child for child in children if child.name == "channel"), None):
        stated_base = web_url(in_rss.attributes.get("xml:base", ""), stated_base or url) or stated_base
        root = root | in_rss.attributes
        children = children_of(in_rss.inner, prefixes) + children
    repaired = repair(children, prefixes, bodies)
    channel = dict(_parse(repaired, parts.is_atom).feed)
    base = stated_base or url
    site_url = _first_url(_pages(channel), base)
    icons = [channel.get("icon", ""), channel.get("image", {}).get("href", ""), channel.get("logo", "")]
    feed = Feed(
        title=shorten(_title(channel, parts.is_atom), LONGEST_TITLE),
        description=plain_text(_html(channel.get("subtitle_detail"), bodies, parts.is_atom)),
        site_url=without_tracking(site_url),
        icon_url=_first_url(icons, base),
        language=primary_tag(channel.get("language") or root.get("xml:lang", "")),
        self_url=_first_url([link["href"] for link in _links(channel, "self")], base),
        hub_url=_first_url([link["href"] for link in _links(channel, "hub")], base),
        next_url=_next_page(channel, base),
        is_wordpress=is_wordpress(parts),
        hints=read_hints(repaired),
        cut_off=parts.cut_off,
    )
    context = _Context(
        parts.is_atom, prefixes, stated_base or feed.site_url or url, bool(stated_base), _authors(channel)
    )
    return SplitFeed(feed=feed, items=parts.items, context=repr(context), drafts=lambda items: _drafts(items, context))


def _drafts(sources: Sequence[str], context: _Context) -> list[Draft]:
    """feedparser takes as long to set itself up as to read an item, so it is given several."""
    items = [_repaired(source, context) for source in sources]
    parsed = _parse("".join(f"<item>{item.xml}</item>" for item in items), context.is_atom).entries
    return [_draft(item, dict(fields), context) for item, fields in zip(items, parsed, strict=True)]


def _repaired(source: str, context: _Context) -> _Item:
    own, inner = _opened(source)
    bodies: dict[str, str] = {}
    prefixes = context.prefixes | aliases(own)
    children = children_of(inner, prefixes)
    return _Item(own, prefixes, children, repair(children, prefixes, bodies), bodies)


def _draft(source: _Item, item: Fields, context: _Context) -> Draft:
    own, prefixes, children, repaired, bodies = source
    media = read_media(children, prefixes)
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
        authors=_authors(item) or _authors_at_source(children, prefixes) or context.authors,
        published=_dates(children, _PUBLISHED),
        updated=next(iter(_dates(children, _UPDATED)), ""),
        content=content_html or _as_html(media.caption),
        summary=content_html if summary is content else _html(summary, bodies, context.is_atom),
        tags=_tags(children),
        language=primary_tag(item.get("language") or _stated_language(own, children)),
        files=media.files,
        thumbnails=media.thumbnails,
        is_adult=media.is_adult,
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
    return load_feedparser().parse(BytesIO(document.encode()), sanitize_html=False, resolve_relative_uris=False)


@cache
def load_feedparser() -> Any:
    import feedparser  # late, as only the sandbox needs it

    feedparser.api.PREFERRED_XML_PARSERS = []  # or every parse searches for libxml2 before it settles on expat
    return feedparser


def _next_page(channel: Fields, base: str) -> str:
    return _first_url([link["href"] for name in ("next", "prev-archive") for link in _links(channel, name)], base)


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


def _dates(children: list[Child], names: tuple[str, ...]) -> list[str]:
    """As written. feedparser would spend as long on reading them its own way as on all else."""
    found = sorted((child for child in children if child.name in names), key=lambda child: names.index(child.name))
    texts = (text_of(child.inner).strip()[:_LONGEST_VALUE] for child in found)
    return [stamp[1] if (stamp := _TIME_ELEMENT.match(text)) else text for text in texts]


def _tags(children: list[Child]) -> list[str]:
    """Blogger also files each entry under a kind, which is no tag."""
    return [
        (found.get("label") or text_of(inner).strip() or found.get("term", ""))[:_LONGEST_VALUE]
        for name, found, inner in children
        if name in ("category", "dc:subject") and "#kind" not in found.get("scheme", "")
    ]


def _authors(fields: Fields) -> list[str]:
    return [author["name"] for author in fields.get("authors", ()) if author.get("name")]


def _authors_at_source(children: list[Child], prefixes: dict[str, str]) -> list[str]:
    """An entry that was copied from another feed may name its author only there."""
    inside = [it for child in children if child.name == "source" for it in children_of(child.inner, prefixes)]
    authors = repair((child for child in inside if child.name == "author"), prefixes, {})
    return _authors(_parse(authors, is_atom=True).feed) if authors else []


def _stated_language(own: dict[str, str], children: list[Child]) -> str:
    texts = [child.attributes for name in ("content", "summary", "title") for child in children if child.name == name]
    return next((found["xml:lang"] for found in (*texts, own) if "xml:lang" in found), "")


def _links(fields: Fields, relation: str) -> list[Fields]:
    return [link for link in fields.get("links", ()) if link.get("rel", "").lower() == relation and link.get("href")]


def _pages(fields: Fields) -> list[str]:
    links = sorted(_links(fields, "alternate"), key=lambda link: "html" not in link.get("type", ""))
    return [link["href"] for link in links]


def _first_url(candidates: list[str], base: str) -> str:
    return next(filter(None, (web_url(candidate, base) for candidate in candidates)), "")
