"""Cuts an XML feed into its items without parsing them, so that an item that is already stored costs only a hash."""

import re
from dataclasses import dataclass

from aggregator.feeds.results import MAX_ITEMS, FeedError, NotAFeed
from aggregator.feeds.xml.elements import find_all_unquoted

_LANDMARK = re.compile(
    r"""
    <(?:
        # A comment, or an element in which a page may quote a feed, is matched whole so that it is passed over.
        !--.*?(?:-->|\Z) | (script|textarea|pre)\b.*?(?:</\1>|\Z)
        | (?P<page>!doctype\s++html|html|head|body)\b
        | (?P<declaration>\?xml\s)
        | (?P<root>(?:\w{1,20}:)?(?:rss|feed|rdf|channel))(?=[\s/>])
    )
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_HTML_TAG = re.compile(r"<(?:meta|script|title|link|div|p|h1|a|br)[\s/>]", re.IGNORECASE)

Span = tuple[int, int]  # A span is the start and the end of an item in the document.


@dataclass(frozen=True, slots=True)
class SplitXml:
    is_atom: bool
    head: str  # This is the source of the root element, with its items cut out.
    items: list[str]
    cut_off: bool  # The document ends early.


def split_xml(text: str) -> SplitXml:
    """Raises NotAFeed for a web page, and FeedError for anything else that is not a feed."""
    root = _find_root(text)
    root_name = root["root"].lower()
    is_atom = root_name.endswith("feed")
    boundary = _boundary_pattern(root_name, is_atom)
    spans, end, cut_off = _find_items(text, boundary, root.end(), may_nest=True)
    if cut_off and f"</{root_name}" in text[end:].lower():
        # The document has its end, so what looked like nesting is an item's missing end tag.
        spans, end, cut_off = _find_items(text, boundary, root.end(), may_nest=False)

    items = []
    between_items = []
    position = root.start()
    for item_start, item_end in spans:
        between_items.append(text[position:item_start])
        items.append(text[item_start:item_end])
        position = item_end
    head = "".join(between_items) + text[position:end]

    if root_name.endswith("rdf") and not items and "channel" not in head:
        raise FeedError("This is an RDF document, but not a feed.")
    return SplitXml(is_atom, head, items, cut_off)


def _find_root(text: str) -> re.Match[str]:
    """Finds the start tag of the feed's root element.

    Servers print warnings before a feed, and web pages quote feeds. So once a page has begun, a root counts only if an
    XML declaration comes before it.
    """
    is_page = False
    is_declared = False
    for landmark in _LANDMARK.finditer(text):
        if landmark["root"] and (is_declared or not is_page):
            return landmark
        if landmark["page"]:
            is_page = True
            is_declared = False
        elif landmark["declaration"]:
            is_declared = True
    if is_page or (not is_declared and _HTML_TAG.search(text)):
        raise NotAFeed("This address gives a web page, not a feed.")
    raise FeedError("This is not an RSS, Atom or JSON feed.")


def _boundary_pattern(root_name: str, is_atom: bool) -> re.Pattern[str]:
    """Returns a pattern for an item's start and end tags and the root's end tag, to be used with `find_all_unquoted`.

    The first group is the slash of an item's end tag. The second is the root's end tag.
    """
    item_name = root_name.replace("feed", "entry") if is_atom else "(?:rss:)?item|entry"
    return re.compile(rf"<(?:!\[CDATA\[|!--|(/?)(?:{item_name})(?=[\s/>])[^<>]*+>|(/{root_name}\s*+>))", re.IGNORECASE)


def _find_items(text: str, boundary: re.Pattern[str], position: int, *, may_nest: bool) -> tuple[list[Span], int, bool]:
    """Returns the span of each whole item, the end of the document's usable part, and whether the document is cut off.

    If items may not nest, an item's start tag ends any item that is still open.
    """
    spans: list[Span] = []
    item_start = 0
    depth = 0
    for tag in find_all_unquoted(boundary, text, position):
        closes_item, closes_root = tag.groups()
        if len(spans) > MAX_ITEMS:
            raise FeedError(f"The feed holds more than {MAX_ITEMS:,} items.")
        if closes_root:
            if depth == 0:
                return spans, tag.end(), False
        elif closes_item:
            if depth == 1:
                spans.append((item_start, tag.end()))
            depth = max(depth - 1, 0)
        elif not tag[0].endswith("/>"):
            if depth > 0 and not may_nest:
                spans.append((item_start, tag.start()))
                depth = 0
            if depth == 0:
                item_start = tag.start()
            depth += 1
    usable_end = item_start if depth > 0 else len(text)
    return spans, usable_end, True
