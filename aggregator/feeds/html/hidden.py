"""Removes what a blog's own page hides. The sanitiser drops styles and classes, so it would come into view."""

import re
from collections.abc import Iterator

from aggregator.feeds.html.formulas.marked import keep_macros
from aggregator.feeds.html.lazy_images import is_lazy
from aggregator.feeds.html.tree import Node, all_attributes, attribute, parse_style, remove

_MAX_SELECTORS = 100
_MAX_REPORTED_TEXTS = 20
_REPORTED_TEXT_LENGTH = 100

_HIDING_CLASSES = "hidden hide d-none invisible sr-only screen-reader-text visually-hidden visuallyhidden"
_ALWAYS_HIDDEN_SELECTOR = ",".join(
    [
        '[hidden]:not([hidden="until-found"])',
        "dialog:not([open]),datalist,noembed,noframes",
        # A class such as "md:block" or "d-md-flex" shows the element again at some width, or on hovering.
        *(f'.{name}:not([class*=":"],[class*="-block"],[class*="-flex"])' for name in _HIDING_CLASSES.split()),
        '[class$="-visually-hidden"]',  # Squarespace and others put a prefix of their own on that class.
        ".katex-mathml + .katex-html",  # This repeats a formula, in spans that need KaTeX's styles.
    ]
)
# Every style that `_hides` recognises holds one of these. Searching for them is quicker than parsing the style.
_MAY_HIDE = re.compile(
    r"none|visib|overflow|opacity|transparent|background|clip|scale|-\d{3}|font-size\s*+:\s*+[01.]", re.IGNORECASE
)
# Matches a length under 2px or 2pt, or a zero such as "0", "0.0em" or "0%".
_NEAR_ZERO = re.compile(r"[01]?(?:\.\d+)?(?:px|pt)|0*\.?0+(?:r?em|%)?")
# Matches an offset of at least -100 in relative units, or at least -500 in pixels or points.
_OFF_SCREEN = re.compile(r"-\d{3,}(?:\.\d+)?(?:r?em|%|v[wh])|-(?:[5-9]\d\d|\d{4,})(?:\.\d+)?p[xt]")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
# Matches a block such as "@media print { .a { … } }", whose rules apply only sometimes.
_AT_RULE = re.compile(r"@[^{};@]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}?")
# Matches one class or id, perhaps with a tag: ".note", "div#ad".
_SIMPLE_SELECTOR = re.compile(r"[a-z]*+[.#][a-zA-Z_][\w-]*+", re.ASCII)
# Captures the id in `getElementById("ad").style.display = "none"`.
_ID_HIDDEN_BY_SCRIPT = re.compile(
    r"""getElementById\(["']([a-zA-Z_][\w-]*+)["']\)\.style\.display\s*+=\s*+["']none""", re.ASCII
)


def remove_hidden(body: Node) -> list[str]:
    """Removes the hidden elements, and returns the start of the text of the first few."""
    own_selectors = list(_selectors_that_hide(body))[:_MAX_SELECTORS]
    by_selector = body.css(",".join([_ALWAYS_HIDDEN_SELECTOR, *own_selectors]))
    by_inline_style = [node for node in body.css("[style]") if _hides(attribute(node, "style"), node)]
    hidden = [node for node in by_selector + by_inline_style if not _is_lazy_image(node)]
    for node in hidden:
        remove(node)
    keep_macros(body, hidden)
    return [node.text().lstrip()[:_REPORTED_TEXT_LENGTH] for node in hidden[:_MAX_REPORTED_TEXTS]]


def _is_lazy_image(node: Node) -> bool:
    """Returns whether a node is a lazily loaded image, which is hidden only until it has loaded."""
    return node.tag == "img" and is_lazy(all_attributes(node))


def _selectors_that_hide(body: Node) -> Iterator[str]:
    """Yields a selector for each thing that the post's own style sheets and scripts hide."""
    for node in body.css("style,script"):
        if node.tag == "style":
            yield from _hidden_by_style_sheet(node.text())
        elif "function" not in node.text():  # Code in a function may not run until a click.
            for element_id in _ID_HIDDEN_BY_SCRIPT.findall(node.text()):
                yield f"#{element_id}"


def _hidden_by_style_sheet(css: str) -> Iterator[str]:
    unconditional_rules = _AT_RULE.sub("", _CSS_COMMENT.sub("", css))
    for rule in unconditional_rules.split("}"):
        selectors, _, declarations = rule.partition("{")
        if not _hides(declarations):
            continue
        for selector in map(str.strip, selectors.split(",")):
            if _SIMPLE_SELECTOR.fullmatch(selector):
                yield selector


def _hides(declarations: str, node: Node | None = None) -> bool:
    """Returns whether some CSS declarations hide an element. `node` is that element, if the style is inline."""
    if not _MAY_HIDE.search(declarations):
        return False
    style = parse_style(_CSS_COMMENT.sub("", declarations))
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    return (
        _is_faded_out(style)
        or _is_shrunk_away(style)
        or _is_moved_off_screen(style)
        or _has_colour_of_background(style)
        or (_has_invisible_text(style, declarations) and not _shows_more_than_its_text(node))
    )


def _is_faded_out(style: dict[str, str]) -> bool:
    if not _any_matches(style, _NEAR_ZERO, "opacity"):
        return False
    will_fade_in = any(name.startswith(("transition", "animation", "transform")) for name in style)
    return not will_fade_in


def _is_shrunk_away(style: dict[str, str]) -> bool:
    if style.get("transform") == "scale(0)":
        return True
    # A video's wrapper has no height, and takes its shape from its padding.
    clips_content = style.get("overflow") in ("hidden", "auto") and not any("padding" in name for name in style)
    return clips_content and _any_matches(style, _NEAR_ZERO, "height", "width", "max-height", "max-width")


def _is_moved_off_screen(style: dict[str, str]) -> bool:
    if _any_matches(style, _OFF_SCREEN, "text-indent", "margin-left", "margin-top"):
        return True
    if style.get("position") not in ("absolute", "fixed", "relative"):
        return False
    is_clipped = style.get("clip", "").startswith("rect(")
    return is_clipped or _any_matches(style, _OFF_SCREEN, "left", "right", "top", "bottom")


def _has_colour_of_background(style: dict[str, str]) -> bool:
    colour = style.get("color")
    if colour in (None, "inherit", "initial", "unset", "transparent"):
        return False
    return colour in (style.get("background"), style.get("background-color"))


def _has_invisible_text(style: dict[str, str], declarations: str) -> bool:
    # With `background-clip`, transparent letters show the background through them.
    is_transparent = style.get("color") == "transparent" and "background-clip" not in declarations
    return is_transparent or _any_matches(style, _NEAR_ZERO, "font-size")


def _shows_more_than_its_text(node: Node | None) -> bool:
    """Returns whether an element holds an image, a frame, or text with a font size of its own.

    A font size of zero is a common way to close the gaps between such boxes.
    """
    return node is not None and node.css_first(':is(img,iframe),[style] [style*="font-size"]') is not None


def _any_matches(style: dict[str, str], pattern: re.Pattern[str], *properties: str) -> bool:
    return any(pattern.fullmatch(style.get(name, "")) for name in properties)
