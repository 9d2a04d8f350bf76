"""Detects which format a list of blogs is in.

A list holds text that its members typed, and that text may look like any format. But every format shows its structure
before its first value, with a root element, a section, a header row or a key. So the lines are read from the top, and
the first line that only one format can have decides.
"""

import re
import tomllib
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from aggregator.core.text import clean_line
from aggregator.rules.blogrolls import tables


class ListFormat(Enum):
    OPML = auto()
    JSON = auto()
    YAML = auto()
    TOML = auto()
    INI = auto()
    TABLE = auto()
    LINES = auto()  # The file has one address on each line.
    OTHER_MARKUP = auto()  # The file is HTML or XML, but not OPML: a web page or a feed, perhaps.
    BINARY = auto()


class _Line(NamedTuple):
    number: int
    indent: int
    text: str


_LINE_SAMPLE_LENGTH = 4000  # This much of a line is enough to tell what kind of line it is.
_JSON_START = re.compile(
    r"""
    # JSON allows no comment, but a file that starts with one should be told so by the JSON parser.
    (?:\s++|//.*+)*+
    # An object follows, or a list that is empty or starts with an object or a string. "[name]" is an ini section.
    (?: \{ | \[\s*+ (?: [{\]] | "[^"]*+"\s*+(?:,|\]\s*+\Z) ) )
    """,
    re.VERBOSE,
)
# Captures the name of the first element, after any comments, XML declaration and doctype.
_ROOT_ELEMENT = re.compile(r"(?:\s++|<!--.*?(?:-->|\Z)|<[?!][^>]*+>|\]>)*+<([\w:-]++)(?:[\s>]|/>)", re.DOTALL)
_INDENT_AND_TEXT = re.compile(r"^([ \t]*+)(.*+)", re.MULTILINE)

# Matches "[name]" or "[https://…]", perhaps with a comment after it. An address may itself hold brackets.
_SECTION = re.compile(r"\[(?:[^\[\]]*+|.*://.*)\](?: ?[#;].*)?\Z")
# Matches the start of "name = value", but not the "sep=;" that Excel writes above a table.
_SETTING = re.compile(r"""(?!sep=.\Z)[\w."' -]++=""")
# Matches "[[blogs]]", or the start of a list such as `blogs = [{`.
_TOML_LIST = re.compile(r"""\[\[[\w. -]++\]\]|[\w.-]++ ?= ?\[ ?(?:[{"']|\Z)""")
# Matches the start of "key: value". The key may be quoted, be an address, or be a short text with no delimiter in it.
_YAML_KEY = re.compile(r"""(?:"[^"]*+"|'[^']*+'|[^\s:]*+://\S*|[^:,;|]{1,100}+) ?:(?: |\Z)""")
# Matches a YAML directive, or a dash that is alone or is followed by a collection, an anchor or a key.
_YAML_RECORD = re.compile(rf"%YAML|-(?:\Z| [{{\[&]| {_YAML_KEY.pattern})")


def detect_format(text: str) -> ListFormat:
    if _JSON_START.match(text):
        return ListFormat.JSON
    if "\0" in text:
        return ListFormat.BINARY
    if root := _ROOT_ELEMENT.match(text):
        return ListFormat.OPML if root[1].lower() in ("opml", "outline") else ListFormat.OTHER_MARKUP
    if _is_toml(text):
        return ListFormat.TOML
    return _detect_by_lines(text)


def _is_toml(text: str) -> bool:
    # Only its parser can tell TOML from ini. An ini file whose every value is quoted means the same in both.
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return bool(document)


def _detect_by_lines(text: str) -> ListFormat:
    """Returns the format of the first line that only one format can have.

    A line such as `title: Ours` decides nothing by itself: it may be YAML, Pluto's ini, or a table's caption.
    """
    header = tables.find_header(text)
    header_line = header.line if header else None
    key_lines: list[_Line] = []
    has_section = False
    for index, line in enumerate(_significant_lines(text, header_line)):
        is_key = bool(_YAML_KEY.match(line.text))
        is_setting = bool(_SETTING.match(line.text))
        is_nested_under_key = bool(key_lines) and line.indent > key_lines[-1].indent
        if is_nested_under_key and (is_key or not _is_caption(key_lines)):
            return ListFormat.YAML
        if _YAML_RECORD.match(line.text) or (index == 0 and line.text == "---"):
            return ListFormat.YAML
        if _TOML_LIST.match(line.text) and not has_section:
            return ListFormat.TOML  # It is broken TOML, and the TOML parser will say how.

        if _SECTION.match(line.text):
            if "://" in line.text or line.text.lower() == "[planet]":
                return ListFormat.INI
            has_section = True
            key_lines.clear()
        elif line.number == header_line:
            return ListFormat.TABLE
        elif is_setting or is_key:
            if has_section:
                return ListFormat.INI
            if not is_setting:
                key_lines.append(line)
        elif "://" in line.text and not line.text.startswith("- "):
            return ListFormat.LINES
    return ListFormat.YAML if key_lines and not _is_caption(key_lines) else ListFormat.LINES


def _is_caption(key_lines: list[_Line]) -> bool:
    """Returns whether the only key is one such as `Our blogs:`, which does not make the addresses under it YAML."""
    return len(key_lines) == 1 and key_lines[0].text.endswith(":")


def _significant_lines(text: str, header_line: int | None) -> Iterator[_Line]:
    """Yields the lines that are not blank or comments."""
    for number, match in enumerate(_INDENT_AND_TEXT.finditer(text), 1):
        indent, rest = match.groups()
        line = clean_line(rest[:_LINE_SAMPLE_LENGTH])
        # A table's header can look like a comment, because its first column may be named "#" or nothing.
        is_comment = line.startswith(("#", ";")) and number != header_line
        if line and not is_comment:
            yield _Line(number, len(indent), line)
