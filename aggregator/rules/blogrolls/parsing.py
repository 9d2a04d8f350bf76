"""Lists of blogs, in whichever form, read into one shape."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

from w3lib.encoding import html_to_unicode

from aggregator.core.addresses import address_key
from aggregator.core.text import clean_line, shorten, without_emails
from aggregator.rules.blogrolls import documents, ini, tables
from aggregator.rules.blogrolls.columns import read_record
from aggregator.rules.blogrolls.formats import Form, form_of
from aggregator.rules.blogrolls.opml import read_opml
from aggregator.rules.blogrolls.records import read_document
from aggregator.rules.blogrolls.results import BlogList, Fault, Finding, ListedBlog, ListError, Record, Skipped, Unused

LARGEST_LIST = 200_000_000  # an export of 100,000 blogs, with long descriptions in any script
MOST_LINES, MOST_SKIPPED = 2_000_000, 10_000
MOST_UNUSED = 100  # lines of the report

_NO_LIST = (
    "This is not a list of blogs. Give OPML, the ini file of Planet, Venus or Pluto, one address a line, or JSON, "
    "YAML, TOML or CSV with a column such as feed_url."
)
_ENCODING_TAG = re.compile(rb"<\s*+(?:meta|\?xml)", re.IGNORECASE)
_EMPTY_LIST = re.compile(r"\s*+\[\s*+\]\s*+\Z")
_PLANET_SECTION = re.compile(r"^\[planet\]", re.IGNORECASE | re.MULTILINE)
_SECTIONED = (Form.INI, Form.TOML)
_TWO_CELLS = re.compile(r"[^,;|]++[,;|]++\s*+[^,;|\s#]")


def read_list(data: bytes, faces_url: str = "") -> BlogList:
    """All that it says is in the result: among the blogs, the skipped or the unused.

    `faces_url` is the folder of the pictures that it names without an address.
    """
    if len(data) > LARGEST_LIST:
        raise ListError(f"The list is larger than {LARGEST_LIST // 1_000_000} MB.")
    encoding, text = html_to_unicode(_content_type(data), data)
    has_bad_bytes = text.count("\ufffd") > data.count("\ufffd".encode())
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    if text.count("\n") > MOST_LINES:
        raise ListError(f"The list has more than {MOST_LINES:,} lines.")
    form = form_of(text)
    found = _gather(_findings(form, text), faces_url, has_bad_bytes)
    if not (encoding.startswith("utf") or text.isascii()):
        found = replace(
            found, guess=f"It is not UTF-8, and was read as {encoding}. If names look wrong, save it as UTF-8."
        )
    may_be_empty = form == Form.OPML or _EMPTY_LIST.match(text) or (form in _SECTIONED and _PLANET_SECTION.search(text))
    is_empty_on_purpose = may_be_empty and not found.skipped
    if not (found.blogs or is_empty_on_purpose or any(it.fault == Fault.LIST for it in found.skipped)):
        raise ListError(" ".join([_NO_LIST, *(f"At {it}" for it in found.skipped[:1])]))
    return found


def _content_type(data: bytes) -> str | None:
    """The decoder obeys a tag that names an encoding. Outside XML such a tag is part of a value, so it is overruled."""
    if _ENCODING_TAG.search(data) and not data.lstrip().startswith(b"<"):
        return "text/plain; charset=utf-8"
    return None


def _findings(form: Form, text: str) -> Iterable[Finding]:
    match form:
        case Form.OPML:
            return read_opml(text)
        case Form.JSON:
            return read_document(documents.load_json(text))
        case Form.YAML:
            return read_document(documents.load_yaml(text))
        case Form.TOML:
            return read_document(documents.load_toml(text))
        case Form.INI:
            return ini.read_ini(text)
        case Form.TABLE if header := tables.find_header(text):
            return tables.read_table(text, header)
        case Form.LINES:
            return _read_lines(text)
        case Form.BINARY:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise ListError(f"{_NO_LIST} Line {line} holds a NUL byte. Save a spreadsheet as CSV in UTF-8.")
    raise ListError(_NO_LIST)


def _read_lines(text: str) -> Iterator[Finding]:
    numbered = enumerate(map(clean_line, text.split("\n")), 1)
    lines = {number: line for number, line in numbered if line and not line.startswith(("#", ";"))}
    if len(lines) > 1 and all(map(_TWO_CELLS.match, lines.values())):
        raise ListError("A table needs a header row, with a column such as feed_url or url.")
    for number, line in lines.items():
        address = re.sub(r"^(?:[-*•]|\d+[.)]) ", "", line).partition(" #")[0]
        yield Record(f"line {number}", {"url": address.rstrip(",;")})


def _gather(findings: Iterable[Finding], faces_url: str, has_bad_bytes: bool) -> BlogList:
    blogs: dict[int, ListedBlog] = {}
    groups: dict[int, dict[str, None]] = {}
    skipped, unused = [], Counter[str]()
    for finding in findings:
        for found in read_record(finding, faces_url, has_bad_bytes) if isinstance(finding, Record) else [finding]:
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
