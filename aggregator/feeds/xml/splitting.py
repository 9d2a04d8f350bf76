"""Cuts an XML feed into its items without parsing them, so that a known item costs only a hash."""

import re
from dataclasses import dataclass

from aggregator.feeds.results import FeedError, NotAFeed
from aggregator.feeds.xml.elements import unquoted

MOST_ITEMS = 250_000

_ROOT_OR_QUOTATION = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|textarea|pre)\b.*?(?:</\1>|\Z)"
    r"|(?P<page>!doctype\s++html|html|head|body)\b"
    r"|(?P<declaration>\?xml\s)"
    r"|(?P<root>(?:\w{1,20}:)?(?:rss|feed|rdf|channel))(?=[\s/>]))",
    re.IGNORECASE | re.DOTALL,
)
_PAGE_FRAGMENT = re.compile(r"<(?:meta|script|title|link|div|p|h1|a|br)[\s/>]", re.IGNORECASE)

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Split:
    is_atom: bool
    head: str  # the root element, less its items
    items: list[str]
    cut_off: bool


def split(text: str) -> Split:
    root = _root(text)
    name = root["root"].lower()
    item = name.replace("feed", "entry") if name.endswith("feed") else "(?:rss:)?item|entry"
    marks = re.compile(rf"<(?:!\[CDATA\[|!--|(/?)(?:{item})(?=[\s/>])[^<>]*+>|(/{name}\s*+>))", re.IGNORECASE)
    spans, end, cut_off = _spans(text, marks, root.end(), nested=True)
    if cut_off and f"</{name}" in text[end:].lower():
        # The document has its end, so what looked like nesting is an item's missing end tag.
        spans, end, cut_off = _spans(text, marks, root.end(), nested=False)

    edges = [root.start(), *(edge for span in spans for edge in span), end]
    head = "".join(text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))
    if name.endswith("rdf") and not spans and "channel" not in head:
        raise FeedError("This is an RDF document, but not a feed.")
    return Split(name.endswith("feed"), head, [text[start:stop] for start, stop in spans], cut_off)


def _root(text: str) -> re.Match[str]:
    """Servers print warnings before a feed, and pages quote feeds: inside a page, only a declaration starts one."""
    is_page = is_declared = False
    for mark in _ROOT_OR_QUOTATION.finditer(text):
        if mark["root"] and (is_declared or not is_page):
            return mark
        is_page = is_page or bool(mark["page"])
        is_declared = bool(mark["declaration"]) or (is_declared and not mark["page"])
    if is_page or (not is_declared and _PAGE_FRAGMENT.search(text)):
        raise NotAFeed("This address gives a web page, not a feed.")
    raise FeedError("This is not an RSS, Atom or JSON feed.")


def _spans(text: str, marks: re.Pattern[str], position: int, *, nested: bool) -> tuple[list[Span], int, bool]:
    """Where each whole item lies, where the whole part of the document ends, and whether it is cut off."""
    spans: list[Span] = []
    start = depth = 0
    for mark in unquoted(marks, text, position):
        closes_item, closes_root = mark.groups()
        if len(spans) > MOST_ITEMS:
            raise FeedError(f"The feed holds more than {MOST_ITEMS:,} items.")
        if closes_root:
            if not depth:
                return spans, mark.end(), False
        elif closes_item:
            if depth == 1:
                spans.append((start, mark.end()))
            depth = max(depth - 1, 0)
        elif not mark[0].endswith("/>"):
            if depth and not nested:
                spans.append((start, mark.start()))
                depth = 0
            start = start if depth else mark.start()
            depth += 1
    return spans, start if depth else len(text), True
