"""Rewrites an item or a channel as small, well-formed XML.

Given anything else, feedparser falls back on a parser that garbles addresses, invents half entries and takes
quadratic time. No DTD survives, so no entity is ever expanded or loaded.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape
from itertools import islice
from typing import NamedTuple

from aggregator.feeds.html.text import has_markup
from aggregator.feeds.html.tokens import attributes
from aggregator.feeds.xml.elements import elements, prose, text_of

NAMESPACES = {
    "content": "http://purl.org/rss/1.0/modules/content/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "feedburner": "http://rssnamespace.org/feedburner/ext/1.0",
    "itunes": "http://www.itunes.com/dtds/podcast-1.0.dtd",
    "media": "http://search.yahoo.com/mrss/",
    "sy": "http://purl.org/rss/1.0/modules/syndication/",
}
_PREFIXES = {uri.rstrip("/"): prefix + ":" for prefix, uri in NAMESPACES.items()} | {
    "http://www.w3.org/2005/atom": "",
    "http://purl.org/rss/1.0": "",
}

_GROUP = re.compile(r"image|skip(?:hours|days)")
_IN_A_GROUP = re.compile("url|hour|day")  # feedparser would take a picture's title or link for the item's
_AUTHOR = re.compile(r"(?:itunes:|dc:)?author|dc:creator|managingeditor")
_TITLE = re.compile(r"(?:dc:)?title")
_BODY = re.compile(r"(?:dc:)?description|subtitle|tagline|summary|content(?::encoded)?")
_VALUE = re.compile(
    r"link|guid|id|url|icon|logo|feedburner:origlink|itunes:image"
    r"|(?:dc:)?language|ttl|hour|day|sy:update(?:period|frequency)"
)
_KEPT_ATTRIBUTE = re.compile(r"href|rel|type|mode|ispermalink|xml:base")
_LONGEST_VALUE = 2001  # one more than an address may have, so that a cut one is still refused
_LONGEST_TITLE = 10_000
_MOST_ELEMENTS = 2000
_MOST_OF_A_NAME = 100

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Child(NamedTuple):
    name: str  # under its usual prefix
    attributes: dict[str, str]
    inner: str


def aliases(declared: Mapping[str, str]) -> dict[str, str]:
    """The usual prefix for each unusual one that these attributes declare."""
    usual = {
        name[6:]: _PREFIXES.get(uri.lower().rstrip("/")) for name, uri in declared.items() if name.startswith("xmlns:")
    }
    return {
        own: prefix for own, prefix in usual.items() if prefix is not None and prefix != own + ":" and own != "atom"
    }


def children_of(source: str, prefixes: Mapping[str, str]) -> list[Child]:
    children = []
    seen: Counter[str] = Counter()
    for written, rest, inner in islice(elements(source), _MOST_ELEMENTS):
        found = attributes(rest) if rest else {}
        prefix, colon, local = written.rpartition(":")
        name = (({"atom": "", **prefixes} | aliases(found)).get(prefix, prefix + colon) if prefix else "") + local
        seen[name] += 1
        if seen[name] <= _MOST_OF_A_NAME:
            children.append(Child(name, found, inner))
    return children


def repair(children: Iterable[Child], prefixes: Mapping[str, str], bodies: dict[str, str]) -> str:
    """The elements that feedparser is to read.

    Long texts are put in `bodies`, and their keys stand in for them: feedparser would only copy them, slowly.
    """
    repaired = []
    for name, found, inner in children:
        if _GROUP.fullmatch(name):
            values = (child for child in children_of(inner, prefixes) if _IN_A_GROUP.fullmatch(child.name))
            repaired.append(_element(name, found, repair(values, prefixes, bodies)))
        elif _AUTHOR.fullmatch(name):
            # Given bare text, feedparser takes an email address out of it, and leaves part of a long domain behind.
            written_name = next((text for child, _, text in elements(inner) if child.endswith("name")), None)
            person = text_of(inner) if written_name is None and "</" not in inner else text_of(written_name or "")
            repaired.append(f"<author><name>{_escaped(person.strip()[:_LONGEST_VALUE])}</name></author>")
        elif _TITLE.fullmatch(name):
            title = _escaped(prose(inner, found)[:_LONGEST_TITLE])
            repaired.append(_element(name, found, title))
        elif _BODY.fullmatch(name) and (body := prose(inner, found).strip()):
            key = body if found.get("mode") == "base64" else f"body-{len(bodies)}"
            bodies[key] = body
            if "type" not in found and has_markup(body):
                found["type"] = "html"
            repaired.append(_element(name, found, _escaped(key)))
        elif _VALUE.fullmatch(name):
            repaired.append(_element(name, found, _escaped(text_of(inner).strip()[:_LONGEST_VALUE])))
    return "".join(repaired)


def _element(name: str, found: Mapping[str, str], content: str) -> str:
    kept = "".join(
        f' {key}="{_escaped(value[:_LONGEST_VALUE])}"' for key, value in found.items() if _KEPT_ATTRIBUTE.fullmatch(key)
    )
    return f"<{name}{kept}>{content}</{name}>" if content or kept else ""


def _escaped(text: str) -> str:
    return escape(_FORBIDDEN.sub(lambda control: " " if control[0] in "\x0b\x0c" else "", text))
