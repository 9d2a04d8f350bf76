"""Parses the ini files of Planet and Venus, whose sections are feeds' addresses, and of Pluto, whose sections are keys.

configparser would not do: it gives no line numbers, merges or refuses a repeated section, and takes Pluto's indents for
continuation lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.rules.blogrolls.columns import INHERITED_COLUMNS, is_address_column, normalise_name
from aggregator.rules.blogrolls.results import ListedBlog, ListError, ListPart, Record, Skipped, Unused

MAX_VALUE_LENGTH = 10_000
MAX_DEFAULTS = 100
_MAX_QUOTED_LINE_LENGTH = 100

_PLANET_HEADINGS = ("", "planet")  # The options above the first heading belong to a section whose heading is empty.
_DEFAULT_HEADINGS = ("default", "defaults")
_PATTERN_OPTIONS = ("filter", "exclude")

_HEADING = re.compile(r"\[(.*)\](?:\s*+[#;].*)?")  # A comment may follow the closing bracket.
_OPTION = re.compile(r"([\w.\t -]++)[=:](?!//)\s*+(.*)")  # It is "name = value" or "name: value", but not an address.
_SPACED_OPTION = re.compile(r"\w+\s+=")
# Venus has a section for each template and plugin, such as "[index.html.tmpl]" or "[excerpt.py?width=500]".
_TEMPLATE_OR_PLUGIN = re.compile(r".*\.(?:tmpl|xslt|py|plugin|genshi|dj|sed)(?:[?>].*)?", re.IGNORECASE)
_TYPE_OF_A_LIST = re.compile(r"opml|foaf|csv|config")
_NICK_IN_AUTHOR = re.compile(r"\b(?:nick|irc):(\S+)")
_VENUS_COMMENT = re.compile(r"(?<=\s);.*")
_PLUTO_COMMENT = re.compile(r"(?<=\s)#.*")
_QUOTED_VALUE = re.compile(r"""^(["'])((?:(?!\1).)*)\1$""")  # The same quote is at both ends, and nowhere between.


@dataclass
class _Section:
    line: int
    heading: str
    options: dict[str, str] = field(default_factory=dict)

    @property
    def is_address(self) -> bool:
        return "://" in self.heading


def parse_ini(text: str) -> Iterator[ListPart]:
    parts = _split_into_sections(text)
    sections = [part for part in parts if isinstance(part, _Section)]
    is_venus = any(section.is_address for section in sections)
    for section in sections:
        section.options = {name: _clean_value(value, is_venus) for name, value in section.options.items()}

    # As in Venus, a feed's own filter replaces the default one, which replaces the planet's.
    planet_options = _merged_options(sections, _PLANET_HEADINGS)
    defaults = {name: value for name, value in planet_options.items() if normalise_name(name) in INHERITED_COLUMNS}
    if unused_names := [name for name in planet_options if name not in defaults]:
        yield Unused(f"the planet's own {', '.join(unused_names)}")
    defaults |= _merged_options(sections, _DEFAULT_HEADINGS)
    if len(defaults) > MAX_DEFAULTS:
        raise ListError(f"There are more than {MAX_DEFAULTS} default settings.")

    for part in parts:
        if isinstance(part, Skipped):
            yield part
        elif not part.is_address and _TEMPLATE_OR_PLUGIN.fullmatch(part.heading):
            yield Unused(f"the section [{part.heading}]")
        elif part.heading.lower() not in _PLANET_HEADINGS + _DEFAULT_HEADINGS:
            yield _blog_record(part, defaults)


def _merged_options(sections: list[_Section], headings: tuple[str, ...]) -> dict[str, str]:
    options: dict[str, str] = {}
    for section in sections:
        if section.heading.lower() in headings:
            options |= section.options
    return options


def _blog_record(section: _Section, defaults: dict[str, str]) -> Record | Skipped:
    where = f"line {section.line}"
    options = defaults | section.options
    if _TYPE_OF_A_LIST.search(options.get("content_type", "")):
        return Skipped(where, "It points to another list, which is not fetched.")
    if nick := _NICK_IN_AUTHOR.search(options.get("author", "")):  # Pluto has no column for a nickname.
        options.setdefault("nick", nick[1])
    is_address_without_scheme = "." in section.heading and not any(map(is_address_column, section.options))
    if section.is_address or is_address_without_scheme:
        return Record(where, options | {"feed_url": section.heading})
    return Record(where, {"key": section.heading} | options)


def _split_into_sections(text: str) -> list[_Section | Skipped]:
    """Returns the file's sections, and a report of each line that cannot be understood, in the file's order."""
    section = _Section(line=0, heading="")
    parts: list[_Section | Skipped] = [section]
    last_option = ""
    last_indent = 0
    for number, raw_line in enumerate(text.split("\n"), 1):
        line = raw_line.strip()
        if not line or line.startswith(("#", ";")):
            continue
        indent = len(raw_line) - len(raw_line.lstrip())

        if last_option and indent > last_indent and _continues_value(last_option, line):
            section.options[last_option] += f"\n{line}"
            if len(section.options[last_option]) > MAX_VALUE_LENGTH:
                raise ListError(f"Line {number}: a setting is longer than {MAX_VALUE_LENGTH:,} characters.")
        elif line.startswith("[["):
            raise ListError(f"Line {number} is TOML, but the file as a whole is not. Does a value lack its quotes?")
        elif heading := _HEADING.fullmatch(line):
            section = _Section(number, clean_line(heading[1]))
            parts.append(section)
            last_option = ""
        elif option := _OPTION.fullmatch(line):
            last_option = option[1].strip().lower()
            last_indent = indent
            section.options[last_option] = option[2]
        else:
            reason = f"“{shorten(clean_line(line), _MAX_QUOTED_LINE_LENGTH)}” is neither a [section] nor a setting."
            parts.append(Skipped(f"line {number}", reason, entry=ListedBlog(web_url(line.strip("[]")))))
            if line.startswith("["):
                # The options under a broken heading are not the previous blog's, so their section is dropped.
                section = _Section(number, heading="")
                last_option = ""
    return parts


def _continues_value(option: str, indented_line: str) -> bool:
    """Returns whether a line that is indented under an option is more of that option's value."""
    # A regular expression can look like a heading or an option, as "[Pp]ython" and "tag:python" do.
    if option in _PATTERN_OPTIONS and "://" not in indented_line and not _SPACED_OPTION.match(indented_line):
        return True
    return not _HEADING.fullmatch(indented_line) and not _OPTION.fullmatch(indented_line)


def _clean_value(written: str, is_venus: bool) -> str:
    """Removes a value's comment and its quotes. After a space, Venus starts a comment with ";" and Pluto with "#"."""
    comment = _VENUS_COMMENT if is_venus else _PLUTO_COMMENT
    lines = comment.sub("", written, count=1).split("\n")
    value = "\n".join(line.strip() for line in lines)
    return _QUOTED_VALUE.sub(r"\2", value)
