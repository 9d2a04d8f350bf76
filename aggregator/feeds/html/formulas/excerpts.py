"""Writes out the formulas in an excerpt, which is plain text, and cuts an excerpt between formulas."""

import re
from bisect import bisect_right

from aggregator.core.text import clean_line, shorten
from aggregator.feeds.html.formulas.delimiters import find_formulas, may_hold_tex
from aggregator.feeds.html.formulas.marked import PICTURE_MARK, TEX_SELECTOR
from aggregator.feeds.html.formulas.one_line import defines_macros, line_of_mathml, line_of_tex
from aggregator.feeds.html.formulas.prose import as_typed, has_tex, prose_of
from aggregator.feeds.html.tree import Node, attribute, parse_body, remove

LEFT_OUT = "[…]"  # This stands for a formula that cannot be written on one line.

_MAX_FORMULAS = 100  # No excerpt reaches further than this.
# Until the excerpt is cut, each formula stands between these two, which Unicode keeps for a program's own use.
_START = "\ufdd0"
_END = "\ufdd1"
_NO_MARKS = dict.fromkeys(map(ord, _START + _END))
_CUT_FORMULA = re.compile(
    r"(?:\\[(\[]|\\begin\{|(?<![\w$])\$\$?(?!\d+[ ,.]))(?=[^$]{0,300}?(?:\\[a-zA-Z]{2}|[_^]\{))"
    r"(?:(?!\\[)\]])[^$]){1,300}(?:…|\.\.\.)\]?\Z"
)


def with_formulas_written_out(body: Node) -> Node:
    """Returns a copy of a post in which text stands for the formulas, whether they were TeX, MathML or pictures."""
    copy = parse_body(body.inner_html or "")
    _write_out_delimited(copy)
    for node in copy.css(f"math,{TEX_SELECTOR}")[:_MAX_FORMULAS]:
        node.replace_with(_marked(line_of_mathml(node)) if node.tag == "math" else _written(node.text()))
    for picture in copy.css(f"img[{PICTURE_MARK}]")[:_MAX_FORMULAS]:
        tex = attribute(picture, "alt").strip("$ \n").removeprefix("\\(").removesuffix("\\)")
        picture.replace_with(_written(tex) if tex else LEFT_OUT)
    return copy


def _write_out_delimited(body: Node) -> None:
    text, pieces = prose_of(body)
    ends = [piece.end for piece in pieces]
    texts: dict[int, str] = {}  # The new text of each piece that changes, by its index.
    for formula in reversed(find_formulas(text)[:_MAX_FORMULAS]):
        written = _written(as_typed(formula.tex))
        for index in range(bisect_right(ends, formula.start), bisect_right(ends, formula.end - 1) + 1):
            piece = pieces[index]
            old = texts.get(index, text[piece.start : piece.end])
            texts[index] = old[: max(formula.start - piece.start, 0)] + written + old[formula.end - piece.start :]
            written = ""
    for index, new_text in texts.items():
        if new_text:
            pieces[index].node.replace_with(new_text)
        else:
            remove(pieces[index].node)


def _written(tex: str) -> str:
    return "" if defines_macros(tex) else _marked(line_of_tex(tex))


def _marked(line: str | None) -> str:
    if line is None:
        return LEFT_OUT
    return line and _START + line + _END


def excerpt_of_text(text: str, limit: int) -> str:
    """Returns the opening of a plain text, with its TeX written out."""
    if may_hold_tex(text):
        for formula in reversed(find_formulas(text)[:_MAX_FORMULAS]):
            text = text[: formula.start] + _written(formula.tex) + text[formula.end :]
        text = clean_line(text)
    return shorten_between_formulas(without_cut_formula(text), limit)


def mended_excerpt(excerpt: str, safe_html: str, limit: int) -> str:
    """Writes out the TeX in an excerpt that an older version stored. Only the post's text shows if that was code."""
    if "$" not in excerpt and not may_hold_tex(excerpt):
        return excerpt
    mended = excerpt_of_text(excerpt, limit)
    return mended if mended != excerpt and (not safe_html or has_tex(safe_html)) else excerpt


def without_cut_formula(text: str) -> str:
    """Drops the start of a formula from the end of a text that something else has cut."""
    if not text.endswith(("…", "...", "…]", "...]")):
        return text
    cut = _CUT_FORMULA.search(text, max(len(text) - 400, 0))
    return text[: cut.start()].rstrip(" ,;:") + "…" if cut else text


def shorten_between_formulas(text: str, limit: int) -> str:
    """Does what `shorten` does, but keeps each formula that was written out whole or not at all."""
    short = shorten(text, limit)
    if _START not in short:
        return short
    before, _, last_formula = short.rpartition(_START)
    if _END not in last_formula and before:
        short = before.rstrip(" ,;:") + "…"
    return short.translate(_NO_MARKS)
