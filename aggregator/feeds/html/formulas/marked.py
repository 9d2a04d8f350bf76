"""Keeps the formulas that a blog's markup names as such, and that sanitising would lose or leave unrecognisable."""

import json
import re
from contextlib import suppress

from aggregator.feeds.html.formulas.delimiters import find_formulas
from aggregator.feeds.html.formulas.one_line import defines_macros
from aggregator.feeds.html.signs import Signs
from aggregator.feeds.html.tree import Node, attribute, new_element

TEX_CLASS = "language-latex"  # Outside a block of code, a `code` of this class is a formula.
TEX_SELECTOR = f"code.{TEX_CLASS}:not(pre *)"
PICTURE_MARK = "data-formula"  # A picture of a formula has this attribute.

# These services and programs draw formulas. clients/web/styles/formulas.css lists most too, for older stored posts.
_PICTURE_URL = re.compile(
    r"/latex\.php|//(?:latex|math)\.[^/]+/[^/]*\?|codecogs\.com/|quicklatex\.com|/ql-cache/"
    r"|/media/math/render/|upload\.wikimedia\.org/math/|[?&]cht=tx\b|/(?:mime|math)tex\b|/render/math\?"
    r"|upmath\.me/|/equation\?tex=|/_images/math/|/ltximg/|mathurl\.com/"
)
_PICTURE_CLASSES = re.compile(r"mwe-math|ql-img|(?:^|\s)(?:latex|tex|math|equation|formula)(?:\s|$)")
# Whatever those two match holds one of these, and searching for them is quicker.
_PICTURE_SIGNS = ("tex", "math", "tx", "ql-", "codecogs", "equation", "formula")
_BARE_TEX = re.compile(r"[\\^_]|\A[a-zA-Z]\Z|[a-zA-Z] ?[=<>(+]")
_MAX_MACROS_LENGTH = 5000
_MAX_HIDDEN_PARTS = 20


def keep_marked_formulas(body: Node, signs: Signs) -> bool:
    """Rewrites Substack's and pandoc's formulas. Returns whether the post has any."""
    if not signs.has_classes:
        return False
    names_latex = signs.tag("code", "div", "span") and signs.text("latex")
    if names_latex:
        for code in body.css(TEX_SELECTOR):
            code.attrs["class"] = "language-tex"  # The author is quoting this source.
        for node in body.css(".latex-rendered[data-attrs]:empty"):
            _keep_substacks(node)
    names_math = signs.tag("span") and signs.text("math ")
    if names_math:
        for node in body.css("span.math:is(.inline,.display):not(pre *,code *)"):
            _keep_pandocs(node)
    return (names_latex or names_math) and body.css_first(TEX_SELECTOR) is not None


def _keep_pandocs(node: Node) -> None:
    """Marks TeX that has no delimiters, which is how pandoc writes it for KaTeX."""
    text = node.first_child
    tex = text.text_content if text and not text.next else None
    if tex and _BARE_TEX.search(tex) and not tex.lstrip().startswith(("\\(", "\\[", "$")):
        node.replace_with(tex_element(node, tex, is_display="display" in attribute(node, "class")))


def tex_element(same_tree_as: Node, tex: str, is_display: bool) -> Node:
    return new_element(same_tree_as, "code", rf"\[{tex}\]" if is_display else tex, {"class": TEX_CLASS})


def _keep_substacks(node: Node) -> None:
    """Fills an element that Substack leaves empty, for its script to draw in."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        tex = json.loads(attribute(node, "data-attrs"))["persistentExpression"]
        if isinstance(tex, str) and tex.strip():
            tex = tex.encode(errors="ignore").decode().strip()
            node.insert_child(tex_element(node, tex, is_display=node.tag == "div"))


def keep_macros(body: Node, hidden: list[Node]) -> None:
    """Keeps the macros that hidden elements define, at the post's start, in an empty `math` that shows nothing."""
    texts = [node.text()[:_MAX_MACROS_LENGTH] for node in hidden[:_MAX_HIDDEN_PARTS]]
    formulas = [formula for text in texts if defines_macros(text) for formula in find_formulas(text)]
    macros = " ".join(formula.tex for formula in formulas if defines_macros(formula.tex))
    if macros and body.first_child:
        body.first_child.insert_before(new_element(body, "math", "", {"alttext": macros[:_MAX_MACROS_LENGTH]}))


def is_formula_picture(classes: str, url: str) -> bool:
    url = url.lower()
    classes = classes.lower()
    if not any(map(f"{url} {classes}".__contains__, _PICTURE_SIGNS)):
        return False
    return bool(_PICTURE_URL.search(url) or _PICTURE_CLASSES.search(classes))
