"""A post's text, line by line, with what its markup says about each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto

from aggregator.feeds.html.text import BLOCKS
from aggregator.feeds.html.tree import Node, attribute, style_of


class Within(Flag):
    NOTHING = 0
    LINK = auto()
    OWN_LINK = auto()  # to the post itself
    HEADING = auto()
    LISTING = auto()  # code, or a table of data
    SET_APART = auto()  # in italics, small or centred
    TIME = auto()


_BY_TAG = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Within.HEADING),
    **dict.fromkeys(("center", "cite", "em", "i", "small", "sub", "sup"), Within.SET_APART),
    "pre": Within.LISTING,
    "time": Within.TIME,
}
_PICTURES = {"img", "video"}
_NOT_PROSE = {
    *("annotation", "annotation-xml", "mphantom", "rp", "rt", "audio", "video", "object", "iframe", "svg"),
    *("script", "style", "template", "noscript", "title", "textarea", "select", "button", "label"),
    *("caption", "figcaption", "nav", "aside", "header", "footer"),
}
_NOT_PROSE_CLASS = re.compile(
    r"(?:^|[\s_-])(?:caption[_-]text|credits?|byline|dateline|toc|sharedaddy|share|sharing|breadcrumbs?|feedflare"
    r"|(?:post|entry)[_-]meta|reading[_-]time|footnotes?|sidenote|marginnote)(?:\s|$)"
    r"|(?:^|\s)(?!has)[\w-]*caption(?:\s|$)",
    re.IGNORECASE,
)
_LONGEST_ASIDE = 1000  # characters; a class on more than this is the whole post's
_MORE_CLASS = re.compile(r"(?:^|[\s_-]|read)more(?:link)?(?:[\s_-]|$)", re.IGNORECASE)


@dataclass(slots=True)
class Line:
    runs: list[tuple[str, Within]] = field(default_factory=list)
    picture: Node | None = None  # that stands just before it
    goes_on: bool = False  # after a single line break, as in a verse

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.runs)

    def outside(self, markup: Within) -> str:
        return "".join(text for text, within in self.runs if not within & markup)


def lines_of(body: Node, is_own_link: Callable[[Node], bool]) -> Iterator[Line]:
    """Without what is plainly no part of the prose: captions, players' notices, ruby, footnote marks and the like."""
    line = Line()
    waiting: list[tuple[Node | None, Within, bool]] = [(body.first_child, Within.NOTHING, False)]
    while waiting:
        node, within, ends_line = waiting.pop()
        tag = node.tag if node else ""
        if line.runs and (ends_line or (tag in BLOCKS and tag != "img")):
            line.goes_on = bool(node and tag == "br" and _has_text(node.next))
            yield line
            line = Line()
        if not node:
            continue
        waiting.append((node.next, within, tag in BLOCKS and tag != "img"))
        if node.is_text_node:
            if (text := node.text_content or "").strip() or line.runs:
                line.runs.append((text, within))
        elif node.is_element_node:
            if tag in _PICTURES and line.runs:
                line.runs.append((" ", within))
            elif tag in _PICTURES:
                line.picture = node
            if _is_prose(node):
                waiting.append((node.first_child, within | _markup(node, is_own_link), False))
            elif tag not in _PICTURES and node.text().strip():
                line.picture = None  # it has had its caption
    if line.runs:
        yield line


def _has_text(node: Node | None) -> bool:
    following = node.next if node and node.is_empty_text_node else node
    return bool(following and following.tag not in BLOCKS and following.text().strip())


def _is_prose(node: Node) -> bool:
    if node.tag in _NOT_PROSE:
        return False
    found = node.attributes
    if "data-embed" in found or found.get("aria-hidden") == "true":
        return False
    if node.tag == "a" and "#" in (found.get("href") or "") and re.fullmatch(r"\W*\d{0,3}\W*", node.text()[:20]):
        return False
    return not (_NOT_PROSE_CLASS.search((found.get("class") or "")[:500]) and len(node.text()) < _LONGEST_ASIDE)


def _markup(node: Node, is_own_link: Callable[[Node], bool]) -> Within:
    classes = attribute(node, "class")
    if node.tag == "a" and attribute(node, "href"):
        return Within.LINK | Within.OWN_LINK if _MORE_CLASS.search(classes) or is_own_link(node) else Within.LINK
    if node.tag == "table" and node.css_first("th"):
        return Within.LISTING
    is_centred = "center" in classes + attribute(node, "align") + style_of(attribute(node, "style")).get(
        "text-align", ""
    )
    return _BY_TAG.get(node.tag or "", Within.SET_APART if is_centred else Within.NOTHING)
