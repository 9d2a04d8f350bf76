r"""Finds TeX in prose by its delimiters, such as `\(x\)` and `$x$`, and tells it from prices and shell variables.

The site does the same in clients/web/formulas/delimiters.js. The tests hold both to tests/support/formulas.py.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

BOUNDARY = "\0"  # This stands for code or the edge of a block, which no formula crosses.

_ENVIRONMENTS = r"(?:equation|align(?:at|ed)?|eqnarray|gather(?:ed)?|multline|split|[pbBvV]?matrix|cases|array|CD)\*?"
_TEXT_GROUP = r"\\(?:text[a-z]{0,2}|[mh]box)\{[^{}\0]{0,200}\}"  # This may hold dollars of its own.
# Each kind of formula stops at the next opening of its kind, so the time taken grows in step with the text.
_CANDIDATE = re.compile(
    rf"""
    \\\( (?P<round>(?:[^\\\0]|\\[^()\0]){{1,5000}}+) \\\)
    | \\\[ (?P<square>(?:[^\\\0]|\\[^\[\]\0]){{1,5000}}+) \\\]
    | (?P<environment>\\begin\{{(?P<name>{_ENVIRONMENTS})\}}
        (?:(?!\\(?:begin|end)\{{(?P=name)\}})[^\0]){{1,5000}}+ \\end\{{(?P=name)\}})
    | \$\$ (?P<double>(?:{_TEXT_GROUP}|[^\\$\0]|\\[^\0]){{1,5000}}+) \$\$
    | \$latex[\s=] (?P<wordpress>(?:[^\\$\0]|\\[^\0]){{1,5000}}+) \$
    | \$ (?P<single>(?:{_TEXT_GROUP}|[^\\$\0]|\\[^\0]){{1,1000}}+) \$
    | \[latex\] (?P<shortcode>(?:(?!\[/?latex\])[^\0]){{1,5000}}+) \[/latex\]
    | \\[\\$] | \$\$+  # These open nothing.
    """,
    re.VERBOSE,
)
_WORDPRESS_OPTIONS = re.compile(r"&(?:s|bg|fg)=[\w-]+")
_COMMAND = re.compile(r"\\[a-zA-Z]{2}|[_^]\{")
_NAMED_PARTS = re.compile(r"\\[a-zA-Z]+(?:\{[^{}]*\})?|[_^]\{[^{}]*\}|\b(?:sin|cos|tan|log|exp|min|max|mod|lim)\b")
_WORD = re.compile(r"[a-zA-Z]{3}|[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u0400-\u1fff\u3000-\ud7ff]")
_TWO_WORDS = re.compile(r"[a-zA-Z]{2},?\s+[a-zA-Z]{2}|[\u0400-\u1fff\u3000-\ud7ff]")
_OPERATOR = re.compile(r"[=<>+^]")
_CODE = re.compile(r'["`]|->|=>|==|&&|\A\s*[,;:.)/=?\]}]|[-+*/=,;:(\[]\s*\Z')
_SCRIPT = re.compile(r"[_^][a-zA-Z0-9+-]")  # An example is the middle of "H$_2$O".
_PRICE_BEFORE = re.compile(r"\d\s?\Z")
_NAME_AFTER = re.compile(r"(?!(?:s|th|st|nd|rd)\b)[a-zA-Z_{(]")


class _Verdict(Enum):
    TEXT = auto()
    DOUBTFUL = auto()  # It is a formula only in a text that has a certain one, as `$size$` is.
    LIKELY = auto()
    CERTAIN = auto()


@dataclass(frozen=True, slots=True)
class Formula:
    start: int
    end: int
    tex: str


def may_hold_tex(text: str) -> bool:
    return "\\" in text or text.count("$") > 1 or "[latex]" in text


def find_formulas(text: str, with_doubtful: bool = False) -> list[Formula]:
    judged = []
    position = 0
    while match := _CANDIDATE.search(text, position):
        position = match.end()
        kind = match.lastgroup
        if not kind:
            continue
        verdict = _judge(kind, match)
        if verdict is _Verdict.TEXT:
            position = match.start() + 2  # Its closing dollar may open a formula.
            continue
        tex = _WORDPRESS_OPTIONS.sub("", match[kind]) if kind == "wordpress" else match[kind]
        judged.append((Formula(match.start(), match.end(), tex), verdict))
    with_doubtful = with_doubtful or any(verdict is _Verdict.CERTAIN for _, verdict in judged)
    return [formula for formula, verdict in judged if with_doubtful or verdict is not _Verdict.DOUBTFUL]


def _judge(kind: str, match: re.Match[str]) -> _Verdict:
    tex = match[kind]
    if not tex.strip():
        return _Verdict.TEXT
    if kind == "single":
        before = match.string[max(match.start() - 2, 0) : match.start()]
        return _judge_single_dollars(tex, before, match.string[match.end() : match.end() + 3])
    if kind in ("environment", "wordpress", "shortcode") or _COMMAND.search(tex):
        return _Verdict.CERTAIN
    if _OPERATOR.search(tex) and not _CODE.search(tex):
        return _Verdict.LIKELY
    # Markdown's escaped brackets and a restaurant's "$$" look like delimiters too.
    bare = _NAMED_PARTS.sub(" _ ", tex)
    if _TWO_WORDS.search(bare):
        return _Verdict.TEXT
    return _Verdict.DOUBTFUL if kind == "square" or _WORD.search(bare) or _CODE.search(tex) else _Verdict.LIKELY


def _judge_single_dollars(tex: str, before: str, after: str) -> _Verdict:
    if after[:1].isdigit():
        return _Verdict.TEXT
    bare = _NAMED_PARTS.sub(" _ ", tex)
    is_padded = tex[0].isspace()
    is_lopsided = is_padded != tex[-1].isspace()
    has_prose = bool(_TWO_WORDS.search(bare))
    if _COMMAND.search(tex):
        if is_lopsided and (has_prose or _WORD.search(bare)):
            return _Verdict.TEXT
        is_between_names = tex[0] != "\\" and _NAME_AFTER.match(after)
        return _Verdict.DOUBTFUL if has_prose or '"' in tex or is_between_names else _Verdict.CERTAIN
    is_attached = before[-1:].isascii() and before[-1:].isalnum()
    if is_attached and _SCRIPT.fullmatch(tex):
        return _Verdict.LIKELY
    is_price = is_padded and _PRICE_BEFORE.search(before)
    if has_prose or is_attached or is_price or _NAME_AFTER.match(after):
        return _Verdict.TEXT
    if is_lopsided:
        return _Verdict.TEXT if _WORD.search(bare) or _CODE.search(tex) else _Verdict.DOUBTFUL
    has_word = _WORD.search(bare) or (is_padded and re.search("[a-z]{2}", bare))
    return _Verdict.DOUBTFUL if has_word or _CODE.search(tex) else _Verdict.LIKELY
