"""Knows the usual names of a list's columns, and turns a record under those names into a ListedBlog."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line, shorten
from aggregator.feeds.topic_filters import TOPIC_RULE_NAMES
from aggregator.rules.blogrolls import values
from aggregator.rules.blogrolls.results import Fault, ListedBlog, Record, Skipped, Unused

# Every column's name in this module is spelt as `normalise_name` returns it.
_FEED_COLUMNS = (
    "feedurl feed xmlurl rss rssfeed rssurl rsslink atom atomfeed atomurl feeduri feedlink feedaddress blogrss"
)
_SITE_COLUMNS = "url uri address siteurl htmlurl link website site homepage home web weburl blogurl blog"
# The first of these that a record has is the address of its feed.
_ADDRESS_COLUMNS = dict.fromkeys(f"{_FEED_COLUMNS} {_SITE_COLUMNS}".split())
# At the top of a list, these are defaults for all its blogs.
INHERITED_COLUMNS = ("filter", "exclude", "onlytags", "excerptonly", "include", "includes", "excludes")

Converter = Callable[[Any], Any]

# Each row holds a field of ListedBlog, the columns that may fill it, and their converter. If a record has two columns
# for one field, the earlier one is used.
_FIELDS: list[tuple[str, str, Converter]] = [
    ("url", _SITE_COLUMNS, values.to_site_url),
    (
        "name",
        "name title blogname blogtitle displayname text introduction author owner",
        partial(values.to_text, max_length=300),
    ),
    ("description", "description summary subtitle about", partial(values.to_text, max_length=2000)),
    ("image_url", "imageurl face avatar avatarurl hackergotchi image logo icon photo picture", values.to_picture_url),
    (
        "handle",
        "handle nick nickname ircnick irc username twitter github mastodon",
        partial(values.to_text, max_length=100),
    ),
    ("key", "key id slug shortname", partial(values.to_text, max_length=200)),
    ("language", "language lang locale languages", values.to_language),
    ("language", "location", values.location_to_language),
    ("groups", "groups group tags tag categories category folder labels topics", values.to_groups),
    ("paused", "paused disabled inactive iscomment", values.to_paused),
    ("paused", "active isactive enabled status", values.active_to_paused),
    ("filter", "filter", partial(values.to_patterns, rule="filter")),
    ("filter", "includes include", partial(values.terms_to_pattern, rule="filter")),
    ("exclude", "exclude", partial(values.to_patterns, rule="exclude")),
    ("exclude", "excludes", partial(values.terms_to_pattern, rule="exclude")),
    ("only_tags", "onlytags", values.to_only_tags),
    ("excerpt_only", "excerptonly", values.to_bool),
]
_FIELD_BY_COLUMN = {column: (field, convert) for field, columns, convert in _FIELDS for column in columns.split()}
_MAX_QUOTED_LENGTH = 100


class _Cell(NamedTuple):
    written_name: str
    value: Any


@lru_cache(maxsize=1000)
def normalise_name(column: str) -> str:
    """Returns a column's name in lower case, without punctuation, so that `RSS feed` and `rss_feed` are the same."""
    return re.sub(r"[\W_]", "", column.lower())


def is_address_column(column: str) -> bool:
    return normalise_name(column) in _ADDRESS_COLUMNS


def read_record(
    record: Record, faces_url: str = "", has_bad_bytes: bool = False
) -> Iterator[ListedBlog | Skipped | Unused]:
    """Yields a record's blog and then a report of each column that was not used, or else only why it is skipped.

    If the file `has_bad_bytes` that could not be decoded, U+FFFD marks them. Otherwise it is an ordinary character.
    """
    cells = {normalise_name(name): _Cell(name, value) for name, value in record.columns.items() if not _is_empty(value)}
    address = _pop_address(cells)
    fields, refusals = _pop_fields(cells, faces_url, has_bad_bytes)

    reason = ""
    fault = Fault.ENTRY
    for column, refusal in refusals.items():
        field, _ = _FIELD_BY_COLUMN[column]
        if field in TOPIC_RULE_NAMES:  # Without its topic rule, the blog would bring in everything that it writes.
            reason = f"The {field} of {_quoted(address)} is refused: {refusal}"
            fault = Fault.LIST

    feed_url = ""
    try:
        if has_bad_bytes and "\ufffd" in str(address):
            raise ValueError("Some of its text is not UTF-8. Save the file as UTF-8.")
        feed_url = values.to_feed_url(address, blog_has_name="name" in fields)
    except ValueError as error:
        reason = f"{_quoted(address or fields.get('name', ''))}: {error}"
        fault = Fault.ENTRY
    if fields.get("url") == feed_url:  # Feed readers repeat the feed's address when they do not know the site's.
        del fields["url"]

    blog = ListedBlog(feed_url, **fields)
    if reason:
        yield Skipped(record.where, reason, fault, blog)
        return
    yield blog
    for column, cell in cells.items():
        yield Unused(f"{cell.written_name} ({refusals[column]})" if column in refusals else cell.written_name)


def _pop_address(cells: dict[str, _Cell]) -> Any:
    """Removes the cell that best gives the feed's address, and returns its value, or "" if there is none."""
    for column in (*_ADDRESS_COLUMNS, ""):  # The last resort is a column whose name has no letters or digits.
        if column in cells:
            return cells.pop(column).value
    return ""


def _pop_fields(cells: dict[str, _Cell], faces_url: str, has_bad_bytes: bool) -> tuple[dict[str, Any], dict[str, str]]:
    """Removes the cells that fill a field. Returns those fields, and why each other cell that was tried was refused."""
    fields: dict[str, Any] = {}
    refusals: dict[str, str] = {}
    for column, (field, convert) in _FIELD_BY_COLUMN.items():
        if column not in cells or field in fields:
            continue
        value = cells[column].value
        if has_bad_bytes and "\ufffd" in str(value):
            refusals[column] = "not UTF-8: save the file as UTF-8"
            continue
        try:
            fields[field] = values.to_picture_url(value, faces_url) if field == "image_url" else convert(value)
        except (ValueError, Invalid) as error:
            refusals[column] = getattr(error, "reason", str(error))
        else:
            del cells[column]
    return fields, refusals


def _is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return value in (None, [], {}, ())


def _quoted(value: Any) -> str:
    return f"“{shorten(clean_line(str(value)), _MAX_QUOTED_LENGTH)}”"
