"""Parses CSV, with any of the delimiters that spreadsheets save, and perhaps with a title above its header."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from typing import NamedTuple

from aggregator.core.urls import web_url
from aggregator.rules.blogrolls.columns import is_address_column, normalise_name
from aggregator.rules.blogrolls.results import ListedBlog, ListError, ListPart, Record, Skipped

DELIMITERS = ",;\t|"
MAX_HEADER_LINE_NUMBER = 20
MAX_HEADER_LENGTH = 5000
# Matches a line that cannot be a header: a comment (unless "#" is a column's name), "- item", "key:" or "key=".
_COMMENT_OR_SETTING = re.compile(r"""\s*+(?:#(?![,;\t|])|- |["']?[\w -]++["']?[:=](?!//))""")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(text: str) -> Header | None:
    """Returns the first line that names a column of addresses, if it comes before any address."""
    for number, line in enumerate(islice(StringIO(text), MAX_HEADER_LINE_NUMBER), 1):
        if _COMMENT_OR_SETTING.match(line):
            continue
        if "://" in line:
            break
        candidates = []
        for delimiter in DELIMITERS:
            rows = csv.reader([line[:MAX_HEADER_LENGTH]], delimiter=delimiter, skipinitialspace=True)
            names = next(rows, [])
            if any(is_address_column(name) for name in names):
                candidates.append(Header(number, delimiter, names))
        if candidates:
            return max(candidates, key=lambda header: len(header.names))
    return None


def parse_table(text: str, header: Header) -> Iterator[ListPart]:
    names = [name.strip() or f"column {number}" for number, name in enumerate(header.names, 1)]
    normalised_names = [normalise_name(name) for name in names]
    for name in names:
        if normalised_names.count(normalise_name(name)) > 1:
            raise ListError(f"Line {header.line}: two columns are named “{name}”.")

    lines_below_header = islice(StringIO(text), header.line, None)
    rows = csv.reader(lines_below_header, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    next_row_line = header.line + 1  # A quoted cell may run over several lines.
    try:
        for row in rows:
            where = f"line {next_row_line}"
            next_row_line = header.line + rows.line_num + 1
            cells = [cell.strip() for cell in row]
            repeats_header = [normalise_name(cell) for cell in cells] == normalised_names
            if not any(cells) or repeats_header or _is_comment(cells[0], names[0]):
                continue
            if any(cells[len(names) :]):
                yield _overlong_row(where, cells, header.delimiter)
            else:
                yield Record(where, dict(zip(names, cells, strict=False)))
    except csv.Error as error:
        raise ListError(f"Line {next_row_line} is not CSV: {error}. Is a quote left open?") from None


def _is_comment(first_cell: str, first_column: str) -> bool:
    # A blog's name may start with "#", but its address cannot.
    return first_cell.startswith("# ") or (first_cell.startswith("#") and is_address_column(first_column))


def _overlong_row(where: str, cells: list[str], delimiter: str) -> Skipped:
    reason = f"It has more cells than the header. Quote any that holds a “{delimiter}”."
    urls = (web_url(cell) for cell in reversed(cells))
    last_url = next((url for url in urls if url), "")
    return Skipped(where, reason, entry=ListedBlog(feed_url=last_url, name=cells[0]))
