"""What a blog's own page does not show. Without its styles, it would come into view."""

import re
from collections.abc import Iterator

from aggregator.feeds.html import images
from aggregator.feeds.html.tree import Node, attribute, remove, style_of

_HIDING_CLASSES = "hidden hide d-none invisible sr-only screen-reader-text visually-hidden visuallyhidden"
_ALWAYS = ",".join(
    [
        '[hidden]:not([hidden="until-found"])',
        "dialog:not([open]),datalist,noembed,noframes",
        # With a colon, another class shows it again at some width or on hovering.
        *(f'.{name}:not([class*=":"],[class*="-block"],[class*="-flex"])' for name in _HIDING_CLASSES.split()),
        ".katex-mathml + .katex-html",  # the same formula again, in spans that need KaTeX's styles
    ]
)
_MAY_HIDE = re.compile(
    r"none|visib|overflow|opacity|transparent|background|clip|scale|-\d{3}|font-size\s*+:\s*+[01.]", re.I
)
_NEXT_TO_NOTHING = re.compile(r"[01]?(?:\.\d+)?(?:px|pt)|0*\.?0+(?:r?em|%)?")
_FAR_OFF = re.compile(r"-\d{3,}(?:\.\d+)?(?:r?em|%|v[wh])|-(?:[5-9]\d\d|\d{4,})(?:\.\d+)?p[xt]")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CONDITIONAL_RULES = re.compile(r"@[^{};@]*+\{(?:[^{}]++|\{[^{}]*+\})*+\}?")
_PLAIN_SELECTOR = re.compile(r"[a-z]*+[.#][a-zA-Z_][\w-]*+", re.ASCII)
_BY_SCRIPT = re.compile(r"""getElementById\(["']([a-zA-Z_][\w-]*+)["']\)\.style\.display\s*+=\s*+["']none""", re.ASCII)
_MOST_SELECTORS = 100
_MOST_QUOTED = 20


def remove_hidden(body: Node) -> list[str]:
    """Gives how the first few hidden texts start."""
    if not body.css_first("[style],[class],[hidden],style,script,dialog,datalist,noembed,noframes"):
        return []
    selectors = [_ALWAYS, *list(_selectors_that_hide(body))[:_MOST_SELECTORS]]
    styled = [node for node in body.css("[style]") if _hides(attribute(node, "style"), node)]
    found = body.css(",".join(selectors)) + styled
    # A lazy loader hides its picture only until it has loaded.
    hidden = [node for node in found if node.tag != "img" or not images.is_lazy(images.described(node))]
    for node in hidden:
        remove(node)
    return [node.text().lstrip()[:100] for node in hidden[:_MOST_QUOTED]]


def _selectors_that_hide(body: Node) -> Iterator[str]:
    """From the post's own style sheets and scripts."""
    for node in body.css("style,script"):
        if node.tag == "script":
            script = node.text()
            if "function" not in script:  # which may wait for a click
                yield from (f"#{name}" for name in _BY_SCRIPT.findall(script))
            continue
        for rule in _CONDITIONAL_RULES.sub("", _COMMENT.sub("", node.text())).split("}"):
            selectors, _, declarations = rule.partition("{")
            if _hides(declarations):
                yield from filter(_PLAIN_SELECTOR.fullmatch, map(str.strip, selectors.split(",")))


def _hides(declarations: str, node: Node | None = None) -> bool:
    if not _MAY_HIDE.search(declarations):
        return False
    style = style_of(_COMMENT.sub("", declarations))

    def any_of(pattern: re.Pattern[str], *names: str) -> bool:
        return any(pattern.fullmatch(style.get(name, "")) for name in names)

    is_placed = style.get("position") in ("absolute", "fixed", "relative")
    will_fade_in = any(name.startswith(("transition", "animation", "transform")) for name in style)
    # Padding gives a video its shape, and a size of zero closes the gaps between boxes that set their own.
    is_clipped = style.get("overflow") in ("hidden", "auto") and not any("padding" in name for name in style)
    is_plain_colour = style.get("color") not in ("inherit", "initial", "unset", "transparent")
    holds_more = node is not None and node.css_first(':is(img,iframe),[style] [style*="font-size"]') is not None
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or (any_of(_NEXT_TO_NOTHING, "opacity") and not will_fade_in)
        or (any_of(_NEXT_TO_NOTHING, "font-size") and not holds_more)
        or (any_of(_NEXT_TO_NOTHING, "height", "width", "max-height", "max-width") and is_clipped)
        or (any_of(_FAR_OFF, "left", "right", "top", "bottom") and is_placed)
        or any_of(_FAR_OFF, "text-indent", "margin-left", "margin-top")
        or (style.get("color") == "transparent" and not holds_more and "background-clip" not in declarations)
        or (style.get("clip", "").startswith("rect(") and is_placed)
        or (style.get("color", "?") in (style.get("background"), style.get("background-color")) and is_plain_colour)
        or style.get("transform") == "scale(0)"
    )
