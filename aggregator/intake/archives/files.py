"""The posts in an archive's files. Each comes out as an item of a feed, to be read as a polled one is."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson
from w3lib.encoding import read_bom

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line
from aggregator.feeds.dates.parsing import read_date
from aggregator.feeds.decoding import decode
from aggregator.feeds.html.text import headline
from aggregator.feeds.html.tokens import TAG
from aggregator.feeds.results import FeedError
from aggregator.feeds.xml.elements import text_of
from aggregator.feeds.xml.repairing import Child, children_of
from aggregator.feeds.xml.splitting import split

LONGEST_LINE = 10_000_000
LARGEST_FEED = 50_000_000
KEYS = {"feed_url", "url", "title", "published_at", "guid", "author", "content_html", "tags"}
CUT_OFF = "The archive is cut off: it ended in the middle."
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A shorter number would lie within three years of 1970, and is more likely a year or a spreadsheet's count of days.
UNIX_SECONDS = re.compile(r"-?[1-9][0-9]{8,9}(?:\.[0-9]+)?")
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


class Source(NamedTuple):
    """What an archive says of a post's blog."""

    addresses: tuple[str, ...]  # the surest first
    name: str = ""

    def __str__(self) -> str:
        return clean_line(next(iter(self.addresses), self.name))[:200]


class Wrapping(NamedTuple):
    """What makes a feed of some items."""

    start: str
    between: str
    end: str


class Item(NamedTuple):
    source: Source
    wrapping: Wrapping
    text: str


class Unusable(NamedTuple):
    where: str
    why: str


class UnusedKey(NamedTuple):
    key: str


Found = Item | Unusable | UnusedKey
JSON_FEED = Wrapping('{"version": "https://jsonfeed.org/version/1.1", "items": [', ",", "]}")


def read_archive(path: Path) -> Iterator[Found]:
    """Raises Invalid where the archive cannot be read to its end. Some of its posts may have been yielded by then."""
    try:
        yield from _folder(path) if path.is_dir() else _whole_file(path)
    except (OSError, FeedError) as error:
        raise Invalid(str(path), getattr(error, "strerror", None) or str(error)) from None


def _folder(folder: Path) -> Iterator[Found]:
    """Venus keeps a file for each entry. Its folders inside hold no posts."""
    for path in folder.iterdir():
        if path.is_file() and not path.name.startswith("."):
            try:
                yield from _whole_file(path)
            except FeedError as error:
                yield Unusable(str(path), str(error))


def _whole_file(path: Path) -> Iterator[Found]:
    """Raises FeedError where the file is no archive, and Invalid where it is one that is damaged."""
    try:
        yield from _file(path)
    except EOFError:
        raise Invalid(str(path), CUT_OFF) from None
    except (OSError, lzma.LZMAError, zlib.error) as error:
        raise Invalid(str(path), getattr(error, "strerror", None) or str(error)) from None


def _file(path: Path) -> Iterator[Found]:
    with path.open("rb") as raw:
        # A file in Venus's cache is named for its entry's id, which may end in anything.
        is_packed = path.suffix in OPENERS and not raw.peek(1).startswith(b"<")
        file = OPENERS[path.suffix](raw) if is_packed else raw
        encoding = read_bom(start := file.peek(2000))[0] or "utf-8"
        first = start.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")[:1]
        if first == "<":
            yield from _xml(file, str(path))
        elif first == "{":
            yield from _lines(
                TextIOWrapper(file, encoding, "surrogateescape" if encoding == "utf-8" else "replace"), str(path)
            )
        else:
            raise FeedError("This is not an archive. Give JSON Lines, with one object a line, or a planet's own feed.")


def _lines(file: IO[str], name: str) -> Iterator[Found]:
    for number, written in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
        if len(written) == LONGEST_LINE:
            raise Invalid(name, f"Line {number} is longer than {LONGEST_LINE:,} characters.")
        line = written.strip("\ufeff \t\r\n\x1a")
        if not line:
            continue
        try:
            record = _record(line)
            yield _as_item(record)
            yield from map(UnusedKey, record.keys() - KEYS)
        except ValueError as error:
            if not written.endswith("\n") and _is_unfinished(line):
                raise Invalid(f"{name}, line {number}", CUT_OFF) from None
            yield Unusable(f"{name}, line {number}", str(error))


def _is_unfinished(line: str) -> bool:
    """Tells whether a line opens a JSON object and does not complete it. It may stop in the middle of a letter."""
    try:
        orjson.loads(line.encode(errors="replace"))
    except orjson.JSONDecodeError:
        return line.startswith("{")
    return False


def _record(line: str) -> dict[str, Any]:
    try:
        record = orjson.loads(line.encode())
    except UnicodeEncodeError:
        raise ValueError("It is not UTF-8.") from None
    except orjson.JSONDecodeError:
        record = None
    if not isinstance(record, dict):
        raise ValueError("It is not one whole JSON object.")
    return record


def _as_item(record: dict[str, Any]) -> Item:
    def text(key: str) -> str:
        value = record.get(key)
        if isinstance(value, float) and value.is_integer():  # as data frames write a column of ids with a gap in it
            value = int(value)
        if not isinstance(value, str | int | None):
            raise ValueError(f"Its {key} is not text.")
        return "" if value is None else str(value)

    if not text("feed_url").strip():
        raise ValueError("It has no feed_url.")
    tags = record.get("tags")
    item = {
        "id": text("guid"),
        **{key: text(key) for key in ("url", "title", "author", "content_html")},
        "date_published": _date(record.get("published_at")),
        "tags": tags if isinstance(tags, list) else text("tags").split(","),
    }
    return Item(Source((text("feed_url"),)), JSON_FEED, orjson.dumps(item).decode())


def _date(written: Any) -> str:
    """A number means the same with or without quotes: a date such as 20190501, or else a Unix time."""
    text = "" if written is None else str(written).strip().removesuffix(".0")
    if text in ("", "0"):
        return ""
    if not isinstance(written, list | dict) and read_date(text):
        return text
    if UNIX_SECONDS.fullmatch(text):
        return (EPOCH + timedelta(seconds=float(text))).isoformat()
    raise ValueError(f"Its published_at, “{clean_line(text[:50])}”, is no date such as 2024-03-01T09:30:00Z.")


def _xml(file: IO[bytes], name: str) -> Iterator[Found]:
    if len(body := file.read(LARGEST_FEED + 1)) > LARGEST_FEED:
        raise FeedError(f"The feed is larger than {LARGEST_FEED // 1_000_000} MB.")
    text = decode(body, "").text
    first_tag = TAG.search(text)
    is_one_entry = first_tag is not None and first_tag["name"] == "entry"
    parts = split(f"<feed>{text}</feed>" if is_one_entry else text)
    if parts.cut_off and is_one_entry:  # a damaged file of Venus's cache, which costs only its own post
        raise FeedError("The entry ends in the middle.")
    if parts.cut_off:
        raise Invalid(name, CUT_OFF)
    root = TAG.search(parts.head)
    wrapping = Wrapping(root[0], "", f"</{root['name']}>") if root else Wrapping("", "", "")
    for number, item in enumerate(parts.items, 1):
        source = _source(item)
        yield (
            Item(source, wrapping, item) if any(source) else Unusable(f"{name}, entry {number}", "It names no source.")
        )


def _source(item: str) -> Source:
    """Venus adds where it found the feed, and the name that the planet's list gave it."""
    inner = item[item.index(">") + 1 :]
    if not (source := next((child for child in children_of(inner, {}) if child.name == "source"), None)):
        return Source(())
    if "url" in source.attributes:  # RSS
        return Source((source.attributes["url"],), headline(text_of(source.inner)))
    children = children_of(source.inner, {})

    def texts(name: str) -> list[str]:
        return [text_of(child.inner).strip() for child in children if child.name == name]

    def links(relation: str) -> list[str]:
        def fits(child: Child) -> bool:
            return child.name == "link" and child.attributes.get("rel", "alternate") == relation

        return [child.attributes.get("href", "") for child in filter(fits, children)]

    addresses = [*texts("planet:http_location"), *links("self"), *texts("id"), *links("alternate")]
    names = [*texts("planet:name"), *texts("title"), ""]
    return Source(tuple(dict.fromkeys(it for it in addresses if "://" in it)), headline(names[0]))
