"""The ini files of Planet and Venus, whose sections are feeds' addresses, and of Pluto, whose sections are keys.

configparser gives no line numbers, merges or refuses a repeated section, and takes Pluto's indents for continuations.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from aggregator.core.text import clean_line, shorten
from aggregator.core.urls import web_url
from aggregator.rules.blogrolls.columns import INHERITED, names_an_address, plain_name
from aggregator.rules.blogrolls.results import Finding, ListedBlog, ListError, Record, Skipped, Unused

LONGEST_VALUE, MOST_DEFAULTS = 10_000, 100
_SECTION = re.compile(r"\[(.*)\](?:\s*+[#;].*)?")
_OPTION = re.compile(r"([\w.\t -]++)[=:](?!//)\s*+(.*)")
_TEMPLATE_OR_PLUGIN = re.compile(r".*\.(?:tmpl|xslt|py|plugin|genshi|dj|sed)(?:[?>].*)?", re.IGNORECASE)
_NICK = re.compile(r"\b(?:nick|irc):(\S+)")
_PATTERNS = ("filter", "exclude")


@dataclass
class Section:
    line: int
    heading: str
    options: dict[str, str] = field(default_factory=dict)

    @property
    def is_address(self) -> bool:
        return "://" in self.heading


def read_ini(text: str) -> Iterator[Finding]:
    parts = list(_parts(text))
    sections = [part for part in parts if isinstance(part, Section)]
    is_venus = any(section.is_address for section in sections)
    for section in sections:
        section.options = {name: _value(written, is_venus) for name, written in section.options.items()}

    def options_of(*headings: str) -> dict[str, str]:
        return {name: it for each in sections if each.heading.lower() in headings for name, it in each.options.items()}

    # As in Venus, a feed's own filter replaces the default one, which replaces the planet's.
    of_planet = options_of("", "planet")
    defaults = {name: it for name, it in of_planet.items() if plain_name(name) in INHERITED}
    if settings := [name for name in of_planet if name not in defaults]:
        yield Unused(f"the planet's own {', '.join(settings)}")
    defaults |= options_of("default", "defaults")
    if len(defaults) > MOST_DEFAULTS:
        raise ListError(f"There are more than {MOST_DEFAULTS} default settings.")
    for part in parts:
        if isinstance(part, Skipped):
            yield part
        elif not part.is_address and _TEMPLATE_OR_PLUGIN.fullmatch(part.heading):
            yield Unused(f"the section [{part.heading}]")
        elif part.heading.lower() not in ("", "planet", "default", "defaults"):
            yield _blog(part, defaults)


def _blog(section: Section, defaults: dict[str, str]) -> Finding:
    where, options = f"line {section.line}", defaults | section.options
    if re.search(r"opml|foaf|csv|config", options.get("content_type", "")):
        return Skipped(where, "It points to another list, which is not fetched.")
    if nick := _NICK.search(options.get("author", "")):  # Pluto has no column for one
        options.setdefault("nick", nick[1])
    if section.is_address or ("." in section.heading and not any(map(names_an_address, section.options))):
        return Record(where, options | {"feed_url": section.heading})
    return Record(where, {"key": section.heading} | options)


def _parts(text: str) -> Iterator[Section | Skipped]:
    """A section is given before its options are filled in."""
    section, last, last_indent = Section(0, ""), "", 0
    yield section
    for number, written in enumerate(text.split("\n"), 1):
        line, indent = written.strip(), len(written) - len(written.lstrip())
        if not line or line.startswith(("#", ";")):
            continue
        heading, option = _SECTION.fullmatch(line), _OPTION.fullmatch(line)
        is_pattern = last in _PATTERNS and "://" not in line and not re.match(r"\w+\s+=", line)
        if last and indent > last_indent and (is_pattern or not (heading or option)):
            section.options[last] += f"\n{line}"
            if len(section.options[last]) > LONGEST_VALUE:
                raise ListError(f"Line {number}: a setting is longer than {LONGEST_VALUE:,} characters.")
        elif line.startswith("[["):
            raise ListError(f"Line {number} is TOML, but the file as a whole is not. Does a value lack its quotes?")
        elif heading:
            section, last = Section(number, clean_line(heading[1])), ""
            yield section
        elif option:
            last, last_indent = option[1].strip().lower(), indent
            section.options[last] = option[2]
        else:
            reason = f"“{shorten(clean_line(line), 100)}” is neither a [section] nor a setting."
            yield Skipped(f"line {number}", reason, entry=ListedBlog(web_url(line.strip("[]"))))
            if line.startswith("["):  # its options are not the last blog's
                section, last = Section(number, ""), ""


def _value(written: str, is_venus: bool) -> str:
    """Venus ends a line at a spaced `;`, and Pluto at a spaced `#`."""
    value = re.sub(r"(?<=\s);.*" if is_venus else r"(?<=\s)#.*", "", written, count=1)
    value = "\n".join(line.strip() for line in value.split("\n"))
    return re.sub(r"""^(["'])((?:(?!\1).)*)\1$""", r"\2", value)
