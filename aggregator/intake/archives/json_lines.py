"""Reads an archive in JSON Lines, which has one object for each post, into the items of a JSON Feed."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import IO, Any

import orjson

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line
from aggregator.feeds.dates.parsing import read_date
from aggregator.intake.archives.items import (
    CUT_OFF,
    ArchivedItem,
    ArchivePart,
    Envelope,
    SourceBlog,
    Unusable,
    UnusedKey,
)

MAX_LINE_LENGTH = 10_000_000
KEYS = {"feed_url", "url", "title", "published_at", "guid", "author", "content_html", "tags"}

_JSON_FEED = Envelope('{"version": "https://jsonfeed.org/version/1.1", "items": [', ",", "]}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A shorter number would lie within three years of 1970, and is more likely a year or a spreadsheet's count of days.
_UNIX_SECONDS = re.compile(r"-?[1-9][0-9]{8,9}(?:\.[0-9]+)?")
_MAX_QUOTED_DATE_LENGTH = 50


def read_json_lines(file: IO[str], file_name: str) -> Iterator[ArchivePart]:
    """Raises Invalid if a line is too long, or if the file ends in the middle of one."""
    number = 0
    while raw_line := file.readline(MAX_LINE_LENGTH):
        number += 1
        if len(raw_line) == MAX_LINE_LENGTH:
            raise Invalid(file_name, f"Line {number} is longer than {MAX_LINE_LENGTH:,} characters.")
        line = raw_line.strip("\ufeff \t\r\n\x1a")
        if not line:
            continue
        try:
            record = _parse_line(line)
            item = _as_item(record)
        except ValueError as error:
            where = f"{file_name}, line {number}"
            if not raw_line.endswith("\n") and _is_unfinished(line):
                raise Invalid(where, CUT_OFF) from None
            yield Unusable(where, str(error))
            continue
        yield item
        for key in record.keys() - KEYS:
            yield UnusedKey(key)


def _is_unfinished(line: str) -> bool:
    """Returns whether a line opens a JSON object and does not complete it. It may stop in the middle of a letter."""
    try:
        orjson.loads(line.encode(errors="replace"))
    except orjson.JSONDecodeError:
        return line.startswith("{")
    return False


def _parse_line(line: str) -> dict[str, Any]:
    try:
        record = orjson.loads(line.encode())
    except UnicodeEncodeError:
        raise ValueError("It is not UTF-8.") from None
    except orjson.JSONDecodeError:
        record = None
    if not isinstance(record, dict):
        raise ValueError("It is not one whole JSON object.")
    return record


def _as_item(record: dict[str, Any]) -> ArchivedItem:
    feed_url = _text(record, "feed_url")
    if not feed_url.strip():
        raise ValueError("It has no feed_url.")
    tags = record.get("tags")
    # The order of these keys is part of the item's source hash.
    item = {
        "id": _text(record, "guid"),
        "url": _text(record, "url"),
        "title": _text(record, "title"),
        "author": _text(record, "author"),
        "content_html": _text(record, "content_html"),
        "date_published": _date(record.get("published_at")),
        "tags": tags if isinstance(tags, list) else _text(record, "tags").split(","),
    }
    return ArchivedItem(SourceBlog(addresses=(feed_url,)), _JSON_FEED, orjson.dumps(item).decode())


def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():  # Data frames write a column of ids with a gap in it as floats.
        value = int(value)
    if not isinstance(value, str | int):
        raise ValueError(f"Its {key} is not text.")
    return str(value)


def _date(value: Any) -> str:
    """Returns a date as text that `read_date` accepts, or "" if there is none. Raises ValueError.

    A number means the same with or without quotes: a date such as 20190501, or else a Unix time.
    """
    text = "" if value is None else str(value).strip().removesuffix(".0")
    if text in ("", "0"):
        return ""
    if not isinstance(value, list | dict) and read_date(text):
        return text
    if _UNIX_SECONDS.fullmatch(text):
        return (_EPOCH + timedelta(seconds=float(text))).isoformat()
    quoted = clean_line(text[:_MAX_QUOTED_DATE_LENGTH])
    raise ValueError(f"Its published_at, “{quoted}”, is no date such as 2024-03-01T09:30:00Z.")
