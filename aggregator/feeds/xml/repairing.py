"""Rewrites an item, or a feed's own elements, as small, well-formed XML.

Given anything else, feedparser falls back on a parser that garbles addresses, invents half entries and takes
quadratic time. No DTD survives the rewriting, so no entity is ever expanded or loaded.
"""

import re
from collections.abc import Iterable, Mapping
from html import escape
from itertools import islice
from typing import NamedTuple

from aggregator.core.urls import MAX_URL_LENGTH
from aggregator.feeds.html.text import has_markup
from aggregator.feeds.html.tokens import parse_attributes
from aggregator.feeds.xml.elements import outermost_elements, text_of, text_or_html_of

MAX_VALUE_LENGTH = MAX_URL_LENGTH + 1  # An address that was cut to this length is still refused.
MAX_TITLE_SOURCE_LENGTH = 10_000
_MAX_CHILDREN = 2000
_MAX_CHILDREN_OF_ONE_NAME = 100

NAMESPACES = {
    "content": "http://purl.org/rss/1.0/modules/content/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "feedburner": "http://rssnamespace.org/feedburner/ext/1.0",
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "media": "http://search.yahoo.com/mrss/",
    "sy": "http://purl.org/rss/1.0/modules/syndication/",
}
_USUAL_PREFIX_BY_URI = {
    **{uri.rstrip("/"): f"{prefix}:" for prefix, uri in NAMESPACES.items()},
    "http://purl.org/rss/1.0/modules/slash": "slash:",
    "http://purl.org/syndication/thread/1.0": "thr:",
    "http://www.w3.org/2005/atom": "",
    "http://purl.org/rss/1.0": "",
}

# Only the elements that are named here reach feedparser.
_GROUP_NAMES = {"image", "skiphours", "skipdays"}
_NAMES_KEPT_IN_GROUP = {"url", "hour", "day"}  # feedparser would take an image's title or link for the item's.
_AUTHOR_NAMES = {"author", "itunes:author", "dc:author", "dc:creator", "managingeditor"}
_TITLE_NAMES = {"title", "dc:title"}
_BODY_NAMES = {"description", "dc:description", "subtitle", "tagline", "summary", "content", "content:encoded"}
_VALUE_NAMES = {
    *("link", "guid", "id", "url", "icon", "logo", "feedburner:origlink", "itunes:image"),
    *("language", "dc:language", "ttl", "hour", "day", "sy:updateperiod", "sy:updatefrequency"),
}
_KEPT_ATTRIBUTES = {"href", "rel", "type", "mode", "ispermalink", "xml:base"}

_FORBIDDEN_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FORBIDDEN_SPACES = "\x0b\x0c"


class Element(NamedTuple):
    name: str  # The name is in lower case, and has its namespace's usual prefix.
    attributes: dict[str, str]
    inner: str  # This is the source between the element's tags.


def prefix_aliases(attributes: Mapping[str, str]) -> dict[str, str]:
    """Returns the usual prefix for each unusual one that the attributes declare, such as {"mrss": "media:"}."""
    aliases = {}
    for name, uri in attributes.items():
        if not name.startswith("xmlns:"):
            continue
        declared = name.removeprefix("xmlns:")
        usual = _USUAL_PREFIX_BY_URI.get(uri.lower().rstrip("/"))
        if usual is not None and usual != f"{declared}:" and declared != "atom":
            aliases[declared] = usual
    return aliases


def children_of(source: str, prefixes: Mapping[str, str]) -> list[Element]:
    """Returns the outermost elements in some source. `prefixes` holds the aliases that are declared around it."""
    children = []
    counts: dict[str, int] = {}
    for name, attribute_source, inner in islice(outermost_elements(source), _MAX_CHILDREN):
        attributes = parse_attributes(attribute_source) if attribute_source else {}
        if ":" in name:
            name = _with_usual_prefix(name, {"atom": "", **prefixes, **prefix_aliases(attributes)})
        counts[name] = counts.get(name, 0) + 1
        if counts[name] <= _MAX_CHILDREN_OF_ONE_NAME:
            children.append(Element(name, attributes, inner))
    return children


def _with_usual_prefix(name: str, aliases: Mapping[str, str]) -> str:
    prefix, _, local_name = name.rpartition(":")
    return aliases[prefix] + local_name if prefix in aliases else name


def repair(children: Iterable[Element], prefixes: Mapping[str, str], bodies: dict[str, str]) -> str:
    """Returns well-formed XML for those of the elements that feedparser is to read.

    Long texts are added to `bodies`, and their keys stand in for them, because feedparser would only copy them, slowly.
    """
    repaired = []
    for name, attributes, inner in children:
        if name in _GROUP_NAMES:
            members = [child for child in children_of(inner, prefixes) if child.name in _NAMES_KEPT_IN_GROUP]
            repaired.append(_write_element(name, attributes, repair(members, prefixes, bodies)))
        elif name in _AUTHOR_NAMES:
            # Given bare text, feedparser takes an email address out of it, and leaves part of a long domain behind.
            author = _author_name(inner).strip()[:MAX_VALUE_LENGTH]
            repaired.append(f"<author><name>{_escape(author)}</name></author>")
        elif name in _TITLE_NAMES:
            title = text_or_html_of(inner, attributes)[:MAX_TITLE_SOURCE_LENGTH]
            repaired.append(_write_element(name, attributes, _escape(title)))
        elif name in _BODY_NAMES:
            repaired.append(_set_body_aside(name, attributes, inner, bodies))
        elif name in _VALUE_NAMES:
            value = text_of(inner).strip()[:MAX_VALUE_LENGTH]
            repaired.append(_write_element(name, attributes, _escape(value)))
    return "".join(repaired)


def _author_name(inner: str) -> str:
    """Returns the text of an author's `name` element, as Atom has it, or else the author's bare text, as RSS has it."""
    for name, _, name_source in outermost_elements(inner):
        if name.endswith("name"):
            return text_of(name_source)
    has_other_elements = "</" in inner
    return "" if has_other_elements else text_of(inner)


def _set_body_aside(name: str, attributes: dict[str, str], inner: str, bodies: dict[str, str]) -> str:
    """Adds an element's text to `bodies`, and returns the element with the key in place of that text."""
    body = text_or_html_of(inner, attributes).strip()
    if not body:
        return ""
    # Base64 is its own key, so that feedparser sees it and decodes it.
    key = body if attributes.get("mode") == "base64" else f"body-{len(bodies)}"
    bodies[key] = body
    if "type" not in attributes and has_markup(body):
        attributes["type"] = "html"
    return _write_element(name, attributes, _escape(key))


def _write_element(name: str, attributes: Mapping[str, str], content: str) -> str:
    written_attributes = ""
    for key, value in attributes.items():
        if key in _KEPT_ATTRIBUTES:
            written_attributes += f' {key}="{_escape(value[:MAX_VALUE_LENGTH])}"'
    if not content and not written_attributes:
        return ""
    return f"<{name}{written_attributes}>{content}</{name}>"


def _escape(text: str) -> str:
    return escape(_FORBIDDEN_IN_XML.sub(_replace_forbidden, text))


def _replace_forbidden(character: re.Match[str]) -> str:
    return " " if character[0] in _FORBIDDEN_SPACES else ""
