"""Blocks of code: without line numbers, and with their language named as HTML suggests, `class="language-python"`."""

import re

from aggregator.feeds.html.tree import Node, ancestors, attribute, remove, style_of

LANGUAGE_CLASS = re.compile(r"language-[a-z0-9][a-z0-9+#._-]{0,29}")

_NAMED = re.compile(r"(?:^|\s)(?:language-|lang[-:]|brush:\s*|highlight-(?:source-)?|src-|sourceCode\s+)([\w+#.-]+)")
_NO_LANGUAGE = re.compile(r"(?:plain)?(?:text)?|none|default|fallback|wrapper|container|numbersource")
_LINE_NUMBERS = (
    'pre :is(.lineno,.linenos,.ln,.lnt,.line-number,.line-numbers-rows,.linenumber,[style*="user-select"]),'
    "td:is(.gutter,.rouge-gutter,.linenos,.line_numbers,.blob-num,.hljs-ln-numbers)"
)


def tidy_code(body: Node) -> None:
    blocks = body.css("pre")
    for node in body.css(_LINE_NUMBERS) if blocks else ():
        can_be_selected = style_of(attribute(node, "style")).get("user-select", "none") != "none"
        if not can_be_selected and not re.search(r"[^\d\s.:|]", node.text()):
            remove(node)
    for block in blocks:
        code = block.css_first("code") or block
        if not block.text().strip() and (cell := block.parent) and cell.tag == "td":  # it held the numbers
            remove(cell)
        elif language := next(filter(None, map(_language, (code, block, *ancestors(block, 6)))), ""):
            code.attrs["class"] = f"language-{language}"


def _language(node: Node) -> str:
    stated = [attribute(node, "data-lang"), attribute(node, "data-language"), *_NAMED.findall(attribute(node, "class"))]
    if node.tag == "pre" and len(name := attribute(node, "lang")) > 2 and "-" not in name:  # as GitHub writes it
        del node.attrs["lang"]
        stated.append(name)
    return next((name.lower() for name in stated if not _NO_LANGUAGE.fullmatch(name.lower())), "")
