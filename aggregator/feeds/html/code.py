"""Strips line numbers from code blocks, and names their language as HTML suggests: `class="language-python"`."""

import re

from aggregator.feeds.html.tree import Node, ancestors, attribute, parse_style, remove

LANGUAGE_CLASS = re.compile(r"language-[a-z0-9][a-z0-9+#._-]{0,29}")

# Captures the language from the classes that highlighters write: "lang-py", "brush: py", "sourceCode py" and so on.
_LANGUAGE_IN_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|brush:\s*|highlight-(?:source-)?|src-|sourceCode\s+)([\w+#.-]+)"
)
# Highlighters put these words, and the empty string, where a language's name would be.
_NOT_A_LANGUAGE = re.compile(r"(?:plain)?(?:text)?|none|default|fallback|wrapper|container|numbersource")
_LINE_NUMBER_SELECTOR = (
    'pre :is(.lineno,.linenos,.ln,.lnt,.line-number,.line-numbers-rows,.linenumber,[style*="user-select"]),'
    "td:is(.gutter,.rouge-gutter,.linenos,.line_numbers,.blob-num,.hljs-ln-numbers)"
)
_NOT_PART_OF_A_LINE_NUMBER = re.compile(r"[^\d\s.:|]")
_MAX_WRAPPERS = 6  # The language may be named on any of this many elements around a block.


def tidy_code(body: Node) -> None:
    blocks = body.css("pre")
    if not blocks:
        return
    _remove_line_numbers(body)
    for block in blocks:
        code = block.css_first("code") or block
        parent = block.parent
        if parent and parent.tag == "td" and not block.text().strip():
            remove(parent)  # This table cell held nothing but the line numbers.
            continue
        for node in (code, block, *ancestors(block, _MAX_WRAPPERS)):
            if language := _take_language(node):
                code.attrs["class"] = f"language-{language}"
                break


def _remove_line_numbers(body: Node) -> None:
    for node in body.css(_LINE_NUMBER_SELECTOR):
        can_be_selected = parse_style(attribute(node, "style")).get("user-select", "none") != "none"
        if not can_be_selected and not _NOT_PART_OF_A_LINE_NUMBER.search(node.text()):
            remove(node)


def _take_language(node: Node) -> str:
    """Returns the programming language that an element names, or "".

    GitHub writes `<pre lang="python">`. That attribute is removed, because in HTML it names a human language.
    """
    names = [attribute(node, "data-lang"), attribute(node, "data-language")]
    names += _LANGUAGE_IN_CLASS.findall(attribute(node, "class"))
    if node.tag == "pre":
        lang = attribute(node, "lang")
        could_be_human_language = len(lang) <= 2 or "-" in lang
        if not could_be_human_language:
            del node.attrs["lang"]
            names.append(lang)
    for name in names:
        if not _NOT_A_LANGUAGE.fullmatch(name.lower()):
            return name.lower()
    return ""
