"""Telling which form a list is in.

A list holds text that its members typed, and that text may look like any form. Every form shows its structure before
its first value, with a root element, a section, a header row or a key. So the lines are read from the top, and the
first that only one form can have decides.
"""

import re
import tomllib
from collections.abc import Iterator
from enum import Enum, auto

from aggregator.core.text import clean_line
from aggregator.rules.blogrolls import tables


class Form(Enum):
    OPML = auto()
    JSON = auto()
    YAML = auto()
    TOML = auto()
    INI = auto()
    TABLE = auto()
    LINES = auto()
    OTHER_MARKUP = auto()  # such as a page or a feed
    BINARY = auto()


_ENOUGH = 4000  # characters of a line, to tell what kind of line it is
# JSON allows no comment, but a file that starts with one should be told so by JSON's reader.
_JSON = re.compile(r'(?:\s++|//.*+)*+(?:\{|\[\s*+(?:[{\]]|"[^"]*+"\s*+(?:,|\]\s*+\Z)))')
_ROOT = re.compile(r"(?:\s++|<!--.*?(?:-->|\Z)|<[?!][^>]*+>|\]>)*+<([\w:-]++)(?:[\s>]|/>)", re.DOTALL)
_LINE = re.compile(r"^([ \t]*+)(.*+)", re.MULTILINE)

_SECTION = re.compile(r"\[(?:[^\[\]]*+|.*://.*)\](?: ?[#;].*)?\Z")
_SETTING = re.compile(r"""(?!sep=.\Z)[\w."' -]++=""")
_TOML_LIST = re.compile(r"""\[\[[\w. -]++\]\]|[\w.-]++ ?= ?\[ ?(?:[{"']|\Z)""")
_KEY = r"""(?:"[^"]*+"|'[^']*+'|[^\s:]*+://\S*|[^:,;|]{1,100}+) ?:(?: |\Z)"""
_YAML_KEY = re.compile(_KEY)
_YAML_RECORD = re.compile(rf"%YAML|-(?:\Z| [{{\[&]| {_KEY})")


def form_of(text: str) -> Form:
    if _JSON.match(text):
        return Form.JSON
    if "\0" in text:
        return Form.BINARY
    if root := _ROOT.match(text):
        return Form.OPML if root[1].lower() in ("opml", "outline") else Form.OTHER_MARKUP
    return Form.TOML if _is_toml(text) else _form_of_lines(text)


def _is_toml(text: str) -> bool:
    """Only its parser can tell TOML from ini. An ini file whose every value is quoted means the same in both."""
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return bool(document)


def _form_of_lines(text: str) -> Form:
    """A line such as `title: Ours` decides nothing by itself: it may be YAML, Pluto's ini, or a table's caption."""
    header = tables.find_header(text)
    keys: list[tuple[int, str]] = []
    has_section = False
    for place, (number, indent, line) in enumerate(_lines(text, header)):
        is_key = bool(_YAML_KEY.match(line))
        if keys and indent > keys[-1][0] and (is_key or not _is_caption(keys)):
            return Form.YAML
        if _YAML_RECORD.match(line) or (place == 0 and line == "---"):
            return Form.YAML
        if _TOML_LIST.match(line) and not has_section:
            return Form.TOML  # and broken, as its reader will say
        if _SECTION.match(line):
            if "://" in line or line.lower() == "[planet]":
                return Form.INI
            has_section = True
            keys.clear()
        elif header and number == header.line:
            return Form.TABLE
        elif _SETTING.match(line) or is_key:
            if has_section:
                return Form.INI
            if not _SETTING.match(line):
                keys.append((indent, line))
        elif "://" in line and not line.startswith("- "):
            return Form.LINES
    return Form.YAML if keys and not _is_caption(keys) else Form.LINES


def _is_caption(keys: list[tuple[int, str]]) -> bool:
    """A lone `Our blogs:` above some addresses does not make them YAML."""
    return len(keys) == 1 and keys[0][1].endswith(":")


def _lines(text: str, header: tables.Header | None) -> Iterator[tuple[int, int, str]]:
    """Yields the number, indent and text of each line that is not blank or a comment."""
    for number, found in enumerate(_LINE.finditer(text), 1):
        line = clean_line(found[2][:_ENOUGH])
        is_header = header is not None and number == header.line  # whose first column may be named # or nothing
        if line and (is_header or not line.startswith(("#", ";"))):
            yield number, len(found[1]), line
