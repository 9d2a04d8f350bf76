"""Writes a formula as one line of plain text, such as `x² ≤ (a + b)/2`, or finds that it has no such form."""

import re
import unicodedata
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from aggregator.core.text import clean_line
from aggregator.feeds.html.tree import Node, attribute, parse_body

MAX_LENGTH = 100
_MAX_TEX_LENGTH = 400
_MAX_MATHML_LENGTH = 5000
_MAX_DEPTH = 20

_DEFINITION = re.compile(r"\\(?:[gex]?def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])")
_UNSAID = re.compile(
    r"\\(?:nonumber|notag|(?:label|tag\*?)\{[^{}]*\}|(?:begin|end)\{equation\*?\})|\A\s*\\\[|\\\]\s*\Z"
)
_RAISED = dict(zip("0123456789+−-=()niT′″*∗∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱᵀ′″**°", strict=True))
_LOWERED = dict(zip("0123456789+−-=()aeijkmnptx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑᵢⱼₖₘₙₚₜₓ", strict=True))
_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˙": "\u0307", "→": "\u20d7"} | dict.fromkeys("¯‾―ˉ", "\u0304")
_SPACED = frozenset("=≠<>≤≥≈≡≅∼∝→←↔⇒⇐⇔⟹⟺↦∈∉⊂⊆⊃⊇∧∨∪∩×+−±")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))  # These stand for "times" and "applied to".
_ONE_TERM = re.compile(r"[\d.]+|√?.[\u0300-\u036f¹²³⁰-ₜᵢⱼ′]*|\([^()]*\)")
_ROWS = {"math", "mrow", "mstyle", "mpadded", "semantics"}
_TOKENS = {"mi", "mn", "mo", "mtext"}


class _NoLine(Exception):
    """The formula needs two dimensions, as a matrix does, or uses a command that is not known."""


def defines_macros(tex: str) -> bool:
    return bool(_DEFINITION.search(tex))


def line_of_tex(tex: str) -> str | None:
    if len(tex) > _MAX_TEX_LENGTH or defines_macros(tex):  # Macros could expand without end.
        return None
    try:
        mathml = _markup(convert_to_element(_UNSAID.sub("", tex)))
    except Exception:  # The converter's errors share no base, and bad TeX also raises built-in ones in it.
        return None
    math = parse_body(mathml).first_child
    return line_of_mathml(math) if math else None


def _markup(element: Element) -> str:
    """Returns MathML as HTML. The converter leaves references in its texts, and does not escape the author's `<`."""
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.attrib.items())
    inside = escape(unescape(element.text or "")) + "".join(map(_markup, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"


def line_of_mathml(math: Node) -> str | None:
    if len(math.html or "") > _MAX_MATHML_LENGTH:
        return None
    try:
        line = clean_line(_line(math, 0)).replace("\u29f8 =", " ≠").replace(" ,", ",")
    except _NoLine:
        return None
    return clean_line(line) if len(line) <= MAX_LENGTH and "\u29f8" not in line else None


def _line(node: Node, depth: int) -> str:
    if depth > _MAX_DEPTH:
        raise _NoLine
    if node.tag in _TOKENS:
        return _token(node)
    if node.tag in ("mspace", "mphantom", "annotation", "annotation-xml"):
        return " "
    parts = [_line(child, depth + 1) for child in node.iter() if child.is_element_node]
    match node.tag, parts:
        case tag, _ if tag in _ROWS:
            return _row(parts)
        case "mfrac", [above, below] if not attribute(node, "linethickness").startswith("0"):
            is_in_product = node.next is not None and node.next.tag not in ("mo", "mspace", "mtext", "-text")
            fraction = f"{_term(above)}/{_term(below)}"
            return f"({fraction})" if is_in_product else fraction
        case "msqrt", _:
            return "√" + _term(_row(parts))
        case "mover", [base, accent] if accent in _ACCENTS and len(base) == 1:
            return base + _ACCENTS[accent]
        case "msup", [base, above]:
            return _with_scripts(base, "", above)
        case "msub" | "munder", [base, below]:
            return _with_scripts(base, below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _with_scripts(base, below, above)
    raise _NoLine


def _token(node: Node) -> str:
    text = node.text().translate(_INVISIBLE)
    if node.tag == "mtext" and "$" in text:
        return re.sub(r"\$([^$]+)\$", _inner_formula, text)
    if "\\" in text or text == "&":
        raise _NoLine
    # Few fonts have the mathematical alphabets. ℝ and the like are older, and stay.
    text = "".join(unicodedata.normalize("NFKC", letter) if letter > "\uffff" else letter for letter in text)
    is_function = node.tag != "mtext" and len(text) > 1 and text.isalpha()
    return f" {text} " if is_function else text


def _inner_formula(match: re.Match[str]) -> str:
    line = line_of_tex(match[1])
    if line is None:
        raise _NoLine
    return line


def _row(parts: list[str]) -> str:
    line = ""
    for part in parts:
        if part in _SPACED and line.strip() and line.rstrip()[-1] not in "([{,=":
            line += f" {part} "
        elif part == "(":
            line = line.rstrip() + part if line.rstrip()[-1:].isalpha() else line + part
        else:
            line += ", " if part == "," and not line[-1:].isdigit() else part
    return line


def _term(text: str) -> str:
    """Returns a text in brackets, unless it reads as one term without them."""
    text = clean_line(text)
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _with_scripts(base: str, below: str, above: str) -> str:
    line = _term(base) if "/" in base else base.rstrip()
    for script, sign, letters in ((below, "_", _LOWERED), (above, "^", _RAISED)):
        script = "".join(script.split())
        if all(letter in letters for letter in script):
            line += "".join(letters[letter] for letter in script)
        else:
            line += sign + (script if sign == "_" and script.isalpha() else _term(script))
    return line + " " if base.endswith(" ") or base in ("∑", "∏", "∫") else line
