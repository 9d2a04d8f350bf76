"""Reads a list of blogs, in whichever format, into a BlogList. This is the package's entry point."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from w3lib.encoding import html_to_unicode

from aggregator.core.addresses import address_key
from aggregator.core.text import clean_line, shorten, without_emails
from aggregator.rules.blogrolls import documents, tables
from aggregator.rules.blogrolls.columns import read_record
from aggregator.rules.blogrolls.formats import ListFormat, detect_format
from aggregator.rules.blogrolls.ini import parse_ini
from aggregator.rules.blogrolls.opml import parse_opml
from aggregator.rules.blogrolls.records import find_records
from aggregator.rules.blogrolls.results import BlogList, Fault, ListedBlog, ListError, ListPart, Record, Skipped, Unused

MAX_LIST_BYTES = 200_000_000  # This many bytes hold an export of 100,000 blogs, with long descriptions in any script.
MAX_LINES = 2_000_000
MAX_SKIPPED = 10_000
MAX_UNUSED_REPORTED = 100
_MAX_UNUSED_SOURCE_LENGTH = 1000
_MAX_UNUSED_LENGTH = 500

_NOT_A_LIST = (
    "This is not a list of blogs. Give OPML, the ini file of Planet, Venus or Pluto, one address a line, or JSON, "
    "YAML, TOML or CSV with a column such as feed_url."
)
_TAG_THAT_MAY_NAME_ENCODING = re.compile(rb"<\s*+(?:meta|\?xml)", re.IGNORECASE)
_EMPTY_BRACKETS = re.compile(r"\s*+\[\s*+\]\s*+\Z")
_PLANET_SECTION = re.compile(r"^\[planet\]", re.IGNORECASE | re.MULTILINE)
# Matches some text, a delimiter, and more text that is not a comment.
_TWO_CELLS = re.compile(r"[^,;|]++[,;|]++\s*+[^,;|\s#]")
_BULLET_OR_NUMBER = re.compile(r"^(?:[-*•]|\d+[.)]) ")


def read_list(data: bytes, faces_url: str = "") -> BlogList:
    """Reads a list. Everything in it is accounted for in the result, as a blog, as skipped or as unused.

    `faces_url` is the folder of the pictures that the list names without an address. Raises ListError.
    """
    if len(data) > MAX_LIST_BYTES:
        raise ListError(f"The list is larger than {MAX_LIST_BYTES // 1_000_000} MB.")
    encoding, text = html_to_unicode(_content_type(data), data)
    has_bad_bytes = text.count("\ufffd") > data.count("\ufffd".encode())
    text = re.sub(r"\r\n?", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    if text.count("\n") > MAX_LINES:
        raise ListError(f"The list has more than {MAX_LINES:,} lines.")

    list_format = detect_format(text)
    blog_list = _collect(_parse(list_format, text), faces_url, has_bad_bytes)
    if not blog_list.blogs:
        _check_is_a_list(blog_list, list_format, text)
    if not encoding.startswith("utf") and not text.isascii():
        guess = f"It is not UTF-8, and was read as {encoding}. If names look wrong, save it as UTF-8."
        blog_list = replace(blog_list, guess=guess)
    return blog_list


def _content_type(data: bytes) -> str | None:
    """Returns a Content-Type that forces UTF-8, if the decoder must be kept from obeying a tag, or else None.

    The decoder obeys any tag that names an encoding. Outside XML, such a tag is only a part of some value.
    """
    if _TAG_THAT_MAY_NAME_ENCODING.search(data) and not data.lstrip().startswith(b"<"):
        return "text/plain; charset=utf-8"
    return None


def _check_is_a_list(without_blogs: BlogList, list_format: ListFormat, text: str) -> None:
    """Raises ListError for a file that gave no blogs, unless it is plainly a list: an empty one, or a damaged one."""
    if any(skipped.fault == Fault.LIST for skipped in without_blogs.skipped):
        return
    if without_blogs.skipped:
        raise ListError(f"{_NOT_A_LIST} At {without_blogs.skipped[0]}")
    is_planet_config = list_format in (ListFormat.INI, ListFormat.TOML) and _PLANET_SECTION.search(text)
    if not (list_format == ListFormat.OPML or _EMPTY_BRACKETS.match(text) or is_planet_config):
        raise ListError(_NOT_A_LIST)


def _parse(list_format: ListFormat, text: str) -> Iterable[ListPart]:
    match list_format:
        case ListFormat.OPML:
            return parse_opml(text)
        case ListFormat.JSON:
            return find_records(documents.load_json(text))
        case ListFormat.YAML:
            return find_records(documents.load_yaml(text))
        case ListFormat.TOML:
            return find_records(documents.load_toml(text))
        case ListFormat.INI:
            return parse_ini(text)
        case ListFormat.TABLE:
            if header := tables.find_header(text):
                return tables.parse_table(text, header)
        case ListFormat.LINES:
            return _parse_address_lines(text)
        case ListFormat.BINARY:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise ListError(f"{_NOT_A_LIST} Line {line} holds a NUL byte. Save a spreadsheet as CSV in UTF-8.")
    raise ListError(_NOT_A_LIST)


def _parse_address_lines(text: str) -> Iterator[ListPart]:
    numbered_lines = enumerate(map(clean_line, text.split("\n")), 1)
    lines = {number: line for number, line in numbered_lines if line and not line.startswith(("#", ";"))}
    if len(lines) > 1 and all(_TWO_CELLS.match(line) for line in lines.values()):
        raise ListError("A table needs a header row, with a column such as feed_url or url.")
    for number, line in lines.items():
        address, _, _comment = _BULLET_OR_NUMBER.sub("", line).partition(" #")
        yield Record(f"line {number}", {"url": address.rstrip(",;")})


def _collect(parts: Iterable[ListPart], faces_url: str, has_bad_bytes: bool) -> BlogList:
    builder = _BlogListBuilder()
    for part in parts:
        if not isinstance(part, Record):
            builder.add_report(part)
            continue
        for result in read_record(part, faces_url, has_bad_bytes):
            if isinstance(result, ListedBlog):
                builder.add_blog(result, part.where)
            else:
                builder.add_report(result)
    return builder.build()


class _BlogListBuilder:
    """Collects a list's blogs and reports, and merges the entries that have the same feed."""

    def __init__(self) -> None:
        # Both dictionaries are keyed by the feed's `address_key`. Each blog's groups are an ordered set.
        self.blogs: dict[int, ListedBlog] = {}
        self.groups: dict[int, dict[str, None]] = {}
        self.skipped: list[Skipped] = []
        self.unused: Counter[str] = Counter()

    def add_blog(self, blog: ListedBlog, where: str) -> None:
        key = address_key(blog.feed_url)
        earlier = self.blogs.get(key)
        if earlier:
            # OPML repeats a blog in each of its folders, so only a repeat that adds no group is reported.
            if all(group in self.groups[key] for group in blog.groups):
                self.skipped.append(Skipped(where, f"{blog.feed_url} is already in the list.", Fault.REPEAT))
            # The earlier entry's fields win, and the later one only fills their gaps.
            self.blogs[key] = replace(blog, **{name: getattr(earlier, name) for name in earlier.said()})
        else:
            self.blogs[key] = blog
            self.groups[key] = {}
        self.groups[key] |= dict.fromkeys(blog.groups)

    def add_report(self, report: Skipped | Unused) -> None:
        if isinstance(report, Unused):
            what = without_emails(clean_line(report.what[:_MAX_UNUSED_SOURCE_LENGTH]))
            self.unused[shorten(what, _MAX_UNUSED_LENGTH)] += 1
            return
        self.skipped.append(report)
        if len(self.skipped) > MAX_SKIPPED:
            raise ListError(f"Over {MAX_SKIPPED:,} of its entries cannot be used. The first is at {self.skipped[0]}")

    def build(self) -> BlogList:
        blogs = [replace(blog, groups=tuple(self.groups[key])) for key, blog in self.blogs.items()]
        unused_lines = []
        for what, count in self.unused.most_common(MAX_UNUSED_REPORTED):
            noun = "time" if count == 1 else "times"
            unused_lines.append(f"{what}: {count:,} {noun}")
        if len(self.unused) > MAX_UNUSED_REPORTED:
            unused_lines.append(f"and {len(self.unused) - MAX_UNUSED_REPORTED:,} other things")
        return BlogList(tuple(blogs), tuple(self.skipped), tuple(unused_lines))
