"""Cuts an XML feed into its items without parsing them, so that a known item costs only a hash."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from aggregator.feeds.entries import FeedError, NotAFeed
from aggregator.feeds.tokens import TAG

MOST_ITEMS = 250_000

_OPAQUE = r"!\[CDATA\[|!--"
_ROOT = re.compile(r"<((?:\w{1,20}:)?(?:rss|feed|rdf|channel))(?=[\s/>])", re.IGNORECASE)
_PRELUDE = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:script|textarea|pre)\b.*?(?:</(?:script|textarea|pre)>|\Z)|{_ROOT.pattern}", re.I | re.S
)
_PAGE = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_FRAGMENT = re.compile(r"<(?:meta|script|title|link|div|p|h1|a|br)[\s/>]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Split:
    is_atom: bool
    head: str  # the root element, less its items
    items: list[str]
    cut_off: bool


def split(text: str) -> Split:
    root = _root(text)
    prefix, colon, kind = root[1].lower().rpartition(":")
    item = f"(?:{prefix}:)?entry" if kind == "feed" else r"(?:rss:)?item|entry"
    marks = re.compile(rf"<(?:{_OPAQUE}|(/?)(?:{item})(?=[\s/>])[^<>]*+>|(/{prefix}{colon}{kind}\s*+>))", re.IGNORECASE)
    spans, end = (
        _spans(text, marks, root.end(), nested=True) or _spans(text, marks, root.end(), nested=False) or ([], 0)
    )
    if (tag := TAG.match(text, root.start())) and tag[0].endswith("/>"):
        spans, end = [], tag.end()

    edges = [root.start(), *(edge for span in spans for edge in span), end or len(text)]
    head = "".join(text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))
    if kind == "rdf" and not spans and "channel" not in head:
        raise FeedError("This is an RDF document, but not a feed.")
    if not end and spans and spans[-1][1] == len(text) + 1:
        spans.pop()
    return Split(kind == "feed", head, [text[start:stop] for start, stop in spans], cut_off=not end)


def unquoted(marks: re.Pattern[str], text: str, position: int = 0) -> Iterator[re.Match[str]]:
    """The matches outside CDATA and comments. `marks` must match the openings of both."""
    while mark := marks.search(text, position):
        position = mark.end()
        if mark[0].startswith("<!"):
            position = text.find("-->" if mark[0] == "<!--" else "]]>", position)
            if position < 0:
                return
        else:
            yield mark


def _root(text: str) -> re.Match[str]:
    """Servers print warnings before a feed, and pages quote feeds: inside a page, only a declaration starts one."""
    found = next((match for match in _PRELUDE.finditer(text) if match[1]), None)
    page = _PAGE.search(
        re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda c: " " * len(c[0]), text[: found.start()]) if found else text
    )
    if found and (not page or "<?xml " in text[page.end() : found.start()]):
        return found
    if page or (_FRAGMENT.search(text) and not text.lstrip().startswith("<?xml")):
        raise NotAFeed("This address gives a web page, not a feed.")
    raise FeedError("This is not an RSS, Atom or JSON feed.")


def _spans(
    text: str, marks: re.Pattern[str], position: int, *, nested: bool
) -> tuple[list[tuple[int, int]], int] | None:
    """Where each item lies, and where the root ends (0 if it never does; a half item then runs past the text).

    An item inside an item is part of it. If the root then ends inside an item, end tags are missing: the answer is
    None, and the caller asks again without nesting.
    """
    spans: list[tuple[int, int]] = []
    start = depth = 0
    ended_inside = False
    for mark in unquoted(marks, text, position):
        closes_item, closes_root = mark[1], mark[2]
        if len(spans) > MOST_ITEMS:
            raise FeedError(f"The feed holds more than {MOST_ITEMS:,} items.")
        if depth and not nested and not closes_item:
            spans.append((start, mark.start()))
            depth = 0
        if closes_root and not depth:
            return spans, mark.end()
        ended_inside = bool(closes_root)
        if closes_item and depth:
            depth -= 1
            if not depth:
                spans.append((start, mark.end()))
        elif not (closes_item or closes_root or mark[0].endswith("/>")):
            start = start if depth else mark.start()
            depth += 1
    if ended_inside:
        return None
    return [*spans, (start, len(text) + 1)] if depth else spans, 0
