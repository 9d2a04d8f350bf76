"""Rewrites an item or a channel as small, well-formed XML.

Given anything else, feedparser falls back on a parser that garbles addresses, invents half entries and takes
quadratic time. No DTD survives, so no entity is ever expanded or loaded.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from html import escape
from itertools import islice

from aggregator.feeds.splitting import unquoted
from aggregator.feeds.tokens import TAG, attributes, unescape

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

_GROUP = re.compile(r"channel|image|author|media:(?:group|content)|skip(?:hours|days)")
_PROSE = re.compile(
    r"(?:dc:)?(?:title|description)|subtitle|tagline|summary|content(?::encoded)?|(?:media|itunes):(?:description|summary)"
)
_LONG = re.compile(r"link|guid|id|url|icon|logo|enclosure|feedburner:origlink|media:thumbnail|itunes:image")
_SHORT = re.compile(
    r"name|category|pubdate|published|issued|created|updated|modified|language|managingeditor|ttl|hour|day"
    r"|dc:(?:creator|subject|date|language)|dcterms:(?:issued|created|modified)|itunes:author|sy:update\w{6,9}"
)
_KEPT_ATTRIBUTES = (
    "href",
    "url",
    "rel",
    "type",
    "mode",
    "medium",
    "width",
    "height",
    "term",
    "label",
    "scheme",
    "ispermalink",
    "xml:base",
)
_MOST_ELEMENTS = 2000
_MOST_OF_A_NAME = 100
_MOST_UNCLOSED = 20
_DEEPEST = 3

_OPENING = re.compile(r"""<(?:!\[CDATA\[|!--|([a-zA-Z][\w:.-]{0,60}+)((?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)>)""")
_QUOTED = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_VOID = re.compile("area|br|col|embed|hr|img|input|source|track|wbr")


def aliases(declared: Mapping[str, str]) -> dict[str, str]:
    """The usual prefix for each unusual one that these attributes declare."""
    usual = {
        name[6:]: _PREFIXES.get(uri.lower().rstrip("/")) for name, uri in declared.items() if name.startswith("xmlns:")
    }
    return {
        own: prefix for own, prefix in usual.items() if prefix is not None and prefix != own + ":" and own != "atom"
    }


def mend(source: str, prefixes: Mapping[str, str], depth: int = 0) -> str:
    """The elements of `source` that feeds are read for, under their usual prefixes."""
    mended = []
    seen: Counter[str] = Counter()
    for name, rest, inner in islice(_elements(source), _MOST_ELEMENTS):
        found = attributes(rest) if rest else {}
        prefix, colon, local = name.lower().rpartition(":")
        name = {"atom": "", **prefixes, **aliases(found)}.get(prefix, prefix + colon) + local
        seen[name] += 1
        if seen[name] > _MOST_OF_A_NAME:
            continue
        if _GROUP.fullmatch(name) and depth < _DEEPEST:
            content = mend(inner, prefixes, depth + 1) or _escaped(_text(inner)[:300] if name == "author" else "")
        elif _PROSE.fullmatch(name):
            content = _escaped(_prose(inner, found))
            # As standard fields, these would take the place of the item's own description.
            name = "fallback" if name.startswith(("media:", "itunes:")) else name
            found = {} if name == "fallback" else found
        elif _LONG.fullmatch(name):
            content = _escaped(_text(inner).strip()[:2001])
        elif _SHORT.fullmatch(name):
            content = _escaped(_text(inner).strip()[:300])
        else:
            continue
        kept = "".join(f' {key}="{_escaped(found[key][:2001])}"' for key in _KEPT_ATTRIBUTES if key in found)
        if content or kept:
            mended.append(f"<{name}{kept}>{content}</{name}>")
    return "".join(mended)


def _elements(source: str) -> Iterator[tuple[str, str, str]]:
    """The name, attributes and inner source of each outermost element. One that never closes ends at the next tag."""
    position = unclosed = 0
    while unclosed < _MOST_UNCLOSED and (tag := next(unquoted(_OPENING, source, position), None)):
        name, rest, position = tag[1], tag[2], tag.end()
        if rest.endswith("/"):
            yield name, rest[:-1], ""
        elif closing := next(unquoted(_closing(name), source, position), None):
            yield name, rest, source[position : closing.start()]
            position = closing.end()
        else:
            unclosed += 1
            if name != "channel" and (end := source.find("<", position)) >= 0:
                yield name, rest, source[position:end]


@lru_cache(maxsize=256)
def _closing(name: str) -> re.Pattern[str]:
    return re.compile(rf"<(?:!\[CDATA\[|!--|/(?i:{re.escape(name)})\s*+>)")


def _text(inner: str) -> str:
    pieces = _QUOTED.split(inner)
    return "".join((piece or "") if index % 2 else unescape(piece) for index, piece in enumerate(pieces))


def _prose(inner: str, found: dict[str, str]) -> str:
    """The text of a field. Where its markup is not escaped, that is its source, and `found` is marked as HTML."""
    pieces = _QUOTED.split(inner)
    is_xhtml = "xhtml" in found.get("type", "") and found.get("mode") != "escaped"
    if not any(TAG.search(piece) for piece in pieces[::2]):
        if "xhtml" in found.get("type", ""):
            found["type"] = "html"
        return _text(inner)
    found["type"] = "html"
    quoted = escape if is_xhtml else str
    return "".join(quoted(piece or "") if index % 2 else TAG.sub(_as_html, piece) for index, piece in enumerate(pieces))


def _as_html(tag: re.Match[str]) -> str:
    name = tag["name"].rpartition(":")[2]
    # HTML ignores the slash, so `<script/>` would swallow all that follows.
    closing = f"</{name}>" if tag["rest"].endswith("/") and not _VOID.fullmatch(name) else ""
    return f"<{tag['slash']}{name}{tag['rest']}>{closing}"


def _escaped(text: str) -> str:
    return escape(_FORBIDDEN.sub(lambda control: " " if control[0] in "\x0b\x0c" else "", text))
