"""RSS, Atom and RDF. feedparser reads the channel, then each item alone, so that no item can affect another."""

import re
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import feedparser

from aggregator.feeds.drafts import LONGEST_EXCERPT, LONGEST_TITLE, Document, Draft, paragraphs
from aggregator.feeds.entries import Feed
from aggregator.feeds.hints import read_hints
from aggregator.feeds.images import Image
from aggregator.feeds.languages import primary_tag
from aggregator.feeds.links import web_url, without_tracking
from aggregator.feeds.mending import NAMESPACES, aliases, mend
from aggregator.feeds.splitting import split
from aggregator.feeds.text import clean_line, has_markup, headline, plain_text, shorten
from aggregator.feeds.tokens import TAG, attributes, unescape

Fields = dict[str, Any]

_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)(?:[?#]|\Z)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Context:
    """All that an item takes from its feed."""

    is_atom: bool
    prefixes: dict[str, str]
    base: str
    base_is_stated: bool
    authors: list[str]


def read_xml(text: str, url: str) -> Document:
    parts = split(text)
    root, inner = _opened(parts.head)
    prefixes = aliases(root)
    mended = re.sub("</?channel[^>]*>", "", mend(inner, prefixes))
    channel = dict(_parse(mended, parts.is_atom).feed)
    stated_base = web_url(root.get("xml:base", ""), url)
    base = stated_base or url
    site_url = _first_url(_pages(channel), base)
    icons = [channel.get("icon", ""), channel.get("image", {}).get("href", ""), channel.get("logo", "")]
    feed = Feed(
        title=shorten(_title(channel, parts.is_atom), LONGEST_TITLE),
        description=shorten(plain_text(_html(channel.get("subtitle_detail"), parts.is_atom)), LONGEST_EXCERPT),
        site_url=without_tracking(site_url),
        icon_url=_first_url(icons, base),
        language=primary_tag(channel.get("language") or root.get("xml:lang", "")),
        self_url=_first_url([link["href"] for link in _links(channel, "self")], base),
        hub_url=_first_url([link["href"] for link in _links(channel, "hub")], base),
        hints=read_hints(mended),
        cut_off=parts.cut_off,
    )
    context = _Context(
        parts.is_atom, prefixes, stated_base or feed.site_url or url, bool(stated_base), _authors(channel)
    )
    return Document(feed=feed, items=parts.items, context=repr(context), draft=lambda item: _draft(item, context))


def _draft(source: str, context: _Context) -> Draft:
    own, inner = _opened(source)
    mended = mend(inner, context.prefixes | aliases(own))
    item = dict(_parse(f"<item>{mended}</item>", context.is_atom).entries[0])
    own_base = web_url(own.get("xml:base", ""), context.base)
    base = own_base or context.base
    summary = item.get("summary_detail")
    content = max(item.get("content", ()), key=lambda detail: len(_html(detail, context.is_atom)), default=summary)
    content_base = web_url((content or {}).get("base", ""), base)
    guid = item.get("id") or own.get("rdf:about", "")
    is_permalink = not re.search('<guid[^>]* ispermalink="false"', mended, re.IGNORECASE)
    permalinks = [guid] if is_permalink and guid.lower().startswith(("http://", "https://", "/")) else []
    return Draft(
        guid=guid,
        links=[_string(item, "feedburner_origlink"), *_pages(item), *permalinks],
        base=base,
        content_base=content_base or (base if own_base or context.base_is_stated else ""),
        title=_title(item, context.is_atom),
        authors=_authors(item) or context.authors,
        # RSS's dc:date is when the item was published, though feedparser files it under `updated`.
        published=[item.get("published", ""), *re.findall("<dc:date>([^<]*)", mended)[:1], item.get("created", "")],
        updated=item.get("updated", ""),
        content=_html(content, context.is_atom),
        summary=_html(summary or {"value": _string(item, "fallback")}, context.is_atom),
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


def _parse(mended: str, is_atom: bool) -> Any:
    declared = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items() if f"<{prefix}:" in mended)
    if is_atom:
        document = f'<feed xmlns="http://www.w3.org/2005/Atom"{declared}>{mended}</feed>'
    else:
        document = f'<rss version="2.0"{declared}><channel>{mended}</channel></rss>'
    return feedparser.parse(BytesIO(document.encode()), sanitize_html=False, resolve_relative_uris=False)


def _title(fields: Fields, is_atom: bool) -> str:
    detail = fields.get("title_detail", {})
    title = detail.get("value", "")
    if is_atom and detail.get("type") == "text/plain" and not re.search(r"&(?!lt|gt)#?\w++;", title):
        return clean_line(title)
    return headline(title)


def _html(detail: Fields | None, is_atom: bool) -> str:
    """Feeds label HTML as text and text as HTML, so the value itself decides."""
    value, kind = (detail.get("value", ""), detail.get("type", "text")) if detail else ("", "")
    if "text" not in kind and "html" not in kind:
        return ""
    if has_markup(value):
        return value
    return paragraphs(value if is_atom and kind == "text/plain" else unescape(value))


def _string(fields: Fields, name: str) -> str:
    """feedparser gives an element that it does not know as its attributes, if it has any."""
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _authors(fields: Fields) -> list[str]:
    return [author["name"] for author in fields.get("authors", ()) if author.get("name")]


def _links(fields: Fields, relation: str) -> list[Fields]:
    return [link for link in fields.get("links", ()) if link.get("rel") == relation and link.get("href")]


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
        if "image" in image["kind"] or (_IMAGE_FILE.search(image["src"]) and "video" not in image["kind"])
    ]
    return sorted(images, key=lambda image: image["width"].zfill(6), reverse=True)


def _image(media: Fields) -> Image:
    return {
        "src": media.get("url") or media.get("href") or "",
        "kind": media.get("medium") or media.get("type") or "",
        # Some feeds write 0 for a size that they do not know.
        **{side: str(media.get(side, "")).lstrip("0") for side in ("width", "height")},
    }
