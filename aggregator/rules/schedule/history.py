"""Reads a posting history for the simulation: a CSV file that says which blog posted when."""

import csv
import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

COLUMNS = ("blog", "published_utc")

History = list[list[float]]  # Each inner list holds the times of one blog's posts, oldest first.


class HistoryError(Exception):
    """The history cannot be replayed. The message is fit to show to the user."""


def read_history(path: Path) -> History:
    lines = _read_lines(path)
    header_line, delimiter, names = _find_header(path, lines)
    rows = csv.DictReader(
        lines[header_line:], names, delimiter=delimiter, restval="", skipinitialspace=True, strict=True
    )
    posts_by_blog = defaultdict(list)
    try:
        for row in rows:
            blog = row["blog"].strip()
            published = row["published_utc"].strip()
            if blog:
                posts_by_blog[blog].append(parse_time(published))
            elif published:
                raise ValueError("the blog is missing.")
    except (ValueError, csv.Error) as error:
        raise HistoryError(f"{path}, line {header_line + rows.reader.line_num}: {error}") from error
    if not posts_by_blog:
        raise HistoryError(f"{path} holds no posts.")
    return sorted(sorted(posts) for posts in posts_by_blog.values())


def parse_time(text: str) -> float:
    """Returns the timestamp of an ISO 8601 date, which is in UTC unless it has an offset. Raises ValueError.

    No other format is accepted, because one such as 01/02/2004 has two readings.
    """
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date like 2004-01-31 or 2004-01-31T09:30:00Z.") from None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _read_lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise HistoryError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HistoryError(f"{path}, line {line}: this is not UTF-8 text. Save the file as CSV UTF-8.") from error


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Returns the header's line number, delimiter and column names. A spreadsheet may put a title above the header."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            names = [_column_name(cell) for cell in line.split(delimiter)]
            if set(COLUMNS) <= set(names):
                return number, delimiter, names
    raise HistoryError(f"{path}, line 1: expected the header {','.join(COLUMNS)}.")


def _column_name(cell: str) -> str:
    return re.sub(r"[ -]", "_", cell.strip().strip('"').lower())
