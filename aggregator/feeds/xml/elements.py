"""The elements of XML that may be badly formed, and their text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape

from aggregator.feeds.html.tokens import TAG, unescape

_OPENING = re.compile(r"""<(?:!\[CDATA\[|!--|([a-zA-Z][\w:.-]{0,60}+)((?:[^<>"']++|"[^<"]*+"|'[^<']*+'|["'])*+)>)""")
_CLOSING = re.compile(r"<(?:!\[CDATA\[|!--|/([\w:.-]++)\s*+>)")
_OPENING_OR_CLOSING = re.compile(rf"{_OPENING.pattern}|</([\w:.-]++)\s*+>")
_QUOTED = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_VOID = re.compile("area|br|col|embed|hr|img|input|source|track|wbr")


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


def elements(source: str) -> Iterator[tuple[str, str, str]]:
    """The name, attributes and inner source of each outermost element. One that never closes ends at the next tag."""
    position = 0
    last_closings: dict[str, int] | None = None
    pairs: dict[int, re.Match[str]] | None = None
    while tag := next(unquoted(_OPENING, source, position), None):
        name, rest, position = tag[1].lower(), tag[2], tag.end()
        if rest.endswith("/"):
            yield name, rest[:-1], ""
            continue
        may_close = last_closings is None or last_closings.get(name, 0) >= position
        closings = unquoted(_CLOSING, source, position) if may_close else ()
        if closing := next((each for each in closings if each[1].lower() == name), None):
            if f"<{tag[1]}" in source[position : closing.start()]:  # that may be the end of a nested element
                if pairs is None:
                    pairs = _pairs(source, tag.start())
                closing = pairs.get(tag.start(), closing)
            yield name, rest, source[position : closing.start()]
            position = closing.end()
            continue
        # Without this, each unclosed element would cost a search to the end.
        if last_closings is None:
            last_closings = {each[1].lower(): each.start() for each in unquoted(_CLOSING, source, position)}
        if (end := source.find("<", position)) >= 0:
            yield name, rest, source[position:end]


def _pairs(source: str, position: int) -> dict[int, re.Match[str]]:
    """Finds the end tag of each element that holds another of its own name, by where the element starts."""
    pairs = {}
    still_open = defaultdict[str, list[int]](list)
    outer = set[int]()
    for tag in unquoted(_OPENING_OR_CLOSING, source, position):
        opened, rest, closed = tag.groups()
        starts = still_open[(opened or closed).lower()]
        if opened and not rest.endswith("/"):
            outer.update(starts[-1:])
            starts.append(tag.start())
        elif closed and starts:
            start = starts.pop()
            if start in outer:
                pairs[start] = tag
    return pairs


def text_of(inner: str) -> str:
    pieces = _QUOTED.split(inner)
    return "".join((piece or "") if index % 2 else unescape(piece) for index, piece in enumerate(pieces))


def prose(inner: str, found: dict[str, str]) -> str:
    """The text of a field. Where its markup is not escaped, that is its source, and `found` is marked as HTML."""
    pieces = _QUOTED.split(inner)
    is_xhtml = "xhtml" in found.get("type", "") and found.get("mode") != "escaped"
    if not any(TAG.search(piece) for piece in pieces[::2]):
        if "xhtml" in found.get("type", ""):
            found["type"] = "html"
        return text_of(inner)
    found["type"] = "html"
    quoted = escape if is_xhtml else str
    return "".join(quoted(piece or "") if index % 2 else TAG.sub(_as_html, piece) for index, piece in enumerate(pieces))


def _as_html(tag: re.Match[str]) -> str:
    name = tag["name"].rpartition(":")[2]
    # HTML ignores the slash, so `<script/>` would swallow all that follows.
    closing = f"</{name}>" if tag["rest"].endswith("/") and not _VOID.fullmatch(name) else ""
    return f"<{tag['slash']}{name}{tag['rest']}>{closing}"
