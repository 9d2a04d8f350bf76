"""Reads a CSV file of who posted when."""

import csv
import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

COLUMNS = ("blog", "published_utc")

History = list[list[float]]  # each blog's posts, oldest first


class HistoryError(Exception):
    """The history cannot be replayed. The message is fit to show to the user."""


def read_history(path: Path) -> History:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise HistoryError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HistoryError(f"{path}, line {line}: this is not UTF-8 text. Save the file as CSV UTF-8.") from error

    above, delimiter, names = _header(path, lines)
    rows = csv.DictReader(lines[above:], names, delimiter=delimiter, restval="", skipinitialspace=True, strict=True)
    blogs = defaultdict(list)
    try:
        for row in rows:
            blog, published = (row[name].strip() for name in COLUMNS)
            if published and not blog:
                raise ValueError("the blog is missing.")
            if blog:
                blogs[blog].append(parse_time(published))
    except (ValueError, csv.Error) as error:
        raise HistoryError(f"{path}, line {above + rows.reader.line_num}: {error}") from error
    if not blogs:
        raise HistoryError(f"{path} holds no posts.")
    return sorted(sorted(posts) for posts in blogs.values())


def parse_time(text: str) -> float:
    """ISO 8601 only, since 01/02/2004 has two readings. UTC unless it names an offset."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date like 2004-01-31 or 2004-01-31T09:30:00Z.") from None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, delimiter and column names. A spreadsheet may put a title above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            names = [re.sub(r"[ -]", "_", name.strip().strip('"').lower()) for name in line.split(delimiter)]
            if set(COLUMNS) <= set(names):
                return number, delimiter, names
    raise HistoryError(f"{path}, line 1: expected the header {','.join(COLUMNS)}.")
