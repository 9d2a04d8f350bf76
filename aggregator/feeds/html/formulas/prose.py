"""Joins a post's prose into one text in which formulas can be found, as clients/web/formulas.js does."""

from dataclasses import dataclass

from aggregator.feeds.html.formulas.delimiters import BOUNDARY, find_formulas, may_hold_tex
from aggregator.feeds.html.formulas.marked import TEX_CLASS, TEX_SELECTOR
from aggregator.feeds.html.tree import VERBATIM_TAGS, Node, parse_body

EMPHASIS = "\x01"  # This stands for either end of an `em`, which Markdown makes of two of TeX's underscores or stars.

_TAGS_IN_FORMULAS = {"b", "br", "em", "i", "mark", "span", "strong"}


@dataclass(frozen=True, slots=True)
class Piece:
    node: Node  # This is a text or a `br`.
    start: int
    end: int


def has_tex(safe_html: str) -> bool:
    """Returns whether a stored post has any TeX for the site to draw."""
    if not (may_hold_tex(safe_html) or TEX_CLASS in safe_html):
        return False
    body = parse_body(safe_html)
    return body.css_first(TEX_SELECTOR) is not None or bool(find_formulas(prose_of(body)[0]))


def prose_of(body: Node) -> tuple[str, list[Piece]]:
    """Returns the text outside code, and the node from which each piece of it came."""
    texts = []
    pieces = []
    length = 0
    stack: list[Node | str | None] = [body.first_child]
    while stack:
        node = stack.pop()
        if node is None:
            continue
        if isinstance(node, str):
            text = node
        elif node.is_text_node or node.tag == "br":
            text = node.text_content or "\n"
            pieces.append(Piece(node, length, length + len(text)))
            stack.append(node.next)
        else:
            text = EMPHASIS if node.tag == "em" else "" if node.tag in _TAGS_IN_FORMULAS else BOUNDARY
            stack += [node.next, text, None if node.tag in VERBATIM_TAGS else node.first_child]
        texts.append(text)
        length += len(text)
    return "".join(texts), pieces


def as_typed(tex: str) -> str:
    """Returns TeX with the stars and underscores that Markdown took for emphasis."""
    return tex.replace("^" + EMPHASIS, "^*").replace("{" + EMPHASIS + "}", "{*}").replace(EMPHASIS, "_")
