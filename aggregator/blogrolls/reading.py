"""Lists of blogs, in whichever form: it is told from the content."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace

from w3lib.encoding import html_to_unicode

from aggregator.blogrolls import documents, ini, tables
from aggregator.blogrolls.columns import names_an_address, read_record
from aggregator.blogrolls.opml import read_opml
from aggregator.blogrolls.results import BlogList, Fault, Finding, ListedBlog, ListError, Record, Skipped, Unused
from aggregator.core.addresses import address_key
from aggregator.core.text import clean_line, shorten, without_emails

LARGEST_LIST = 200_000_000  # an export of 100,000 blogs, with long descriptions in any script
MOST_LINES, MOST_SKIPPED = 2_000_000, 10_000
MOST_UNUSED = 100  # lines of the report

_NO_LIST = (
    "This is not a list of blogs. Give OPML, the ini file of Planet, Venus or Pluto, one address a line, or JSON, "
    "YAML, TOML or CSV with a column such as feed_url."
)
_OPML = re.compile(r"<(?:opml|outline)[\s/>]", re.IGNORECASE)
_OTHER_MARKUP = re.compile(r"\s*+<(?:[?!]|(?:html|head|body|rss|feed|rdf:rdf)[\s>])", re.IGNORECASE)
_JSON = re.compile(r'\s*+(?:\{|\[\s*+(?:[{\]]|"[^"]*+"\s*+(?:,|\]\s*+\Z)))')
_VENUS_SECTION = re.compile(r"\[ ?https?://[^ ]*\]")
_TOML_LIST = re.compile(r"\[\[[\w. -]++\]\]|[\w.-]++\s*+=\s*+\[\s*+(?:[{\"']|\Z)")
_SETTING = re.compile(r"([\w -]++)[=:](?!//)")
_YAML = re.compile(r"""[^\s:]*+://\S*:(?: |\Z)|(?:- )?[^:]{1,100}: ++["']?https?://""")
_YAML_COLUMN = re.compile(r"""[ {-]*+["']?([\w ]++)["']?: """)
_TWO_CELLS = re.compile(r"[^,;|]++[,;|]++\s*+[^,;|\s#]")


def read_list(data: bytes, faces_url: str = "") -> BlogList:
    """All that it says is in the result: among the blogs, the skipped or the unused.

    `faces_url` is the folder of the pictures that it names without an address.
    """
    if len(data) > LARGEST_LIST:
        raise ListError(f"The list is larger than {LARGEST_LIST // 1_000_000} MB.")
    encoding, text = html_to_unicode(None, data)
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    if text.count("\n") > MOST_LINES:
        raise ListError(f"The list has more than {MOST_LINES:,} lines.")
    found = _gather(_findings(text), faces_url)
    if not (encoding.startswith("utf") or text.isascii()):
        found = replace(
            found, guess=f"It is not UTF-8, and was read as {encoding}. If names look wrong, save it as UTF-8."
        )
    is_empty_on_purpose = not found.skipped and re.search(r"<opml|^\[planet\]|\A\s*\[\]\s*\Z", text, re.I | re.M)
    if not (found.blogs or is_empty_on_purpose or any(it.fault == Fault.LIST for it in found.skipped)):
        raise ListError(" ".join([_NO_LIST, *(f"At {it}" for it in found.skipped[:1])]))
    return found


def _findings(text: str) -> Iterable[Finding]:
    if _JSON.match(text):
        return documents.read_document(documents.load_json(text))
    if "\0" in text:
        raise ListError(_NO_LIST)
    if _OPML.search(text):
        return read_opml(text)
    if _OTHER_MARKUP.match(text):
        raise ListError(_NO_LIST)
    numbered = enumerate(map(clean_line, text.split("\n")), 1)
    lines = {number: line for number, line in numbered if line and not line.startswith(("#", ";"))}
    if any(map(_VENUS_SECTION.match, lines.values())):
        return ini.read_ini(text)
    if any(map(_TOML_LIST.match, lines.values())):
        return documents.read_document(documents.load_toml(text))
    if _is_ini(lines.values()):
        with suppress(ListError):  # an ini file whose every value is quoted means the same as TOML
            return documents.read_document(documents.load_toml(text))
        return ini.read_ini(text)
    if header := tables.find_header(text):
        return tables.read_table(text, header)
    if _is_yaml(lines.values()):
        return documents.read_document(documents.load_yaml(text))
    if len(lines) > 1 and all(map(_TWO_CELLS.match, lines.values())):
        raise ListError("A table needs a header row, with a column such as feed_url or url.")
    return _read_lines(lines)


def _is_ini(lines: Iterable[str]) -> bool:
    has_section = False
    for line in lines:
        if ini.SECTION.fullmatch(line):
            has_section = True
            if "://" in line or line.lower() == "[planet]":
                return True
        elif has_section and (setting := _SETTING.match(line)) and names_an_address(setting[1]):
            return True
    return False


def _is_yaml(lines: Collection[str]) -> bool:
    """One line of prose among plain addresses does not make it so."""
    is_yaml = next(iter(lines), "") == "---"
    for line in lines:
        if re.fullmatch(r"https?://\S*[^:\s]", line):
            return False
        is_yaml |= bool(_YAML.match(line) or ((column := _YAML_COLUMN.match(line)) and names_an_address(column[1])))
    return is_yaml


def _read_lines(lines: dict[int, str]) -> Iterator[Finding]:
    for number, line in lines.items():
        address = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", line).partition(" #")[0]
        yield Record(f"line {number}", {"url": address.rstrip(",;")})


def _gather(findings: Iterable[Finding], faces_url: str) -> BlogList:
    blogs: dict[int, ListedBlog] = {}
    groups: dict[int, dict[str, None]] = {}
    skipped, unused = [], Counter[str]()
    for finding in findings:
        for found in read_record(finding, faces_url) if isinstance(finding, Record) else [finding]:
            if isinstance(found, Unused):
                unused[shorten(without_emails(clean_line(found.what[:1000])), 500)] += 1
            elif isinstance(found, Skipped):
                skipped.append(found)
                if len(skipped) > MOST_SKIPPED:
                    raise ListError(
                        f"Over {MOST_SKIPPED:,} of its entries cannot be used. The first is at {skipped[0]}"
                    )
            elif first := blogs.get(key := address_key(found.feed_url)):
                if isinstance(finding, Record) and all(group in groups[key] for group in found.groups):
                    skipped.append(Skipped(finding.where, f"{found.feed_url} is already in the list.", Fault.REPEAT))
                blogs[key] = replace(found, **{name: it for name, it in asdict(first).items() if name in first.said()})
                groups[key] |= dict.fromkeys(found.groups)
            else:
                blogs[key], groups[key] = found, dict.fromkeys(found.groups)
    merged = (replace(blog, groups=tuple(groups[key])) for key, blog in blogs.items())
    report = [f"{what}: {times:,} time{'s' if times > 1 else ''}" for what, times in unused.most_common(MOST_UNUSED)]
    if len(unused) > MOST_UNUSED:
        report.append(f"and {len(unused) - MOST_UNUSED:,} other things")
    return BlogList(tuple(merged), tuple(skipped), tuple(report))
