"""CSV, with any of the delimiters that spreadsheets save, and perhaps a title above its header."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from typing import NamedTuple

from aggregator.core.urls import web_url
from aggregator.rules.blogrolls.columns import names_an_address, plain_name
from aggregator.rules.blogrolls.results import Finding, ListedBlog, ListError, Record, Skipped

DELIMITERS = ",;\t|"
LINES_ABOVE = 20
_COMMENT_OR_SETTING = re.compile(r"""\s*+(?:#(?![,;\t|])|- |["']?[\w -]++["']?[:=](?!//))""")


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def find_header(text: str) -> Header | None:
    for number, line in enumerate(islice(StringIO(text), LINES_ABOVE), 1):
        if _COMMENT_OR_SETTING.match(line):
            continue
        if "://" in line:
            break
        split = (
            Header(number, it, next(csv.reader([line[:5000]], delimiter=it, skipinitialspace=True), []))
            for it in DELIMITERS
        )
        if fitting := [header for header in split if any(map(names_an_address, header.names))]:
            return max(fitting, key=lambda header: len(header.names))
    return None


def read_table(text: str, header: Header) -> Iterator[Finding]:
    names = [name.strip() or f"column {number}" for number, name in enumerate(header.names, 1)]
    plain = list(map(plain_name, names))
    if twice := next((name for name in names if plain.count(plain_name(name)) > 1), None):
        raise ListError(f"Line {header.line}: two columns are named “{twice}”.")
    below = islice(StringIO(text), header.line, None)
    rows, line = csv.reader(below, delimiter=header.delimiter, skipinitialspace=True, strict=True), header.line + 1
    try:
        for row in rows:
            where, line = f"line {line}", header.line + rows.line_num + 1
            cells = [cell.strip() for cell in row]
            if not any(cells) or list(map(plain_name, cells)) == plain:
                continue
            if cells[0].startswith("# ") or (cells[0].startswith("#") and names_an_address(names[0])):
                continue
            if any(cells[len(names) :]):
                reason = f"It has more cells than the header. Quote any that holds a “{header.delimiter}”."
                addresses = [url for cell in cells if (url := web_url(cell))]
                yield Skipped(where, reason, entry=ListedBlog("".join(addresses[-1:]), cells[0]))
            else:
                yield Record(where, dict(zip(names, cells, strict=False)))
    except csv.Error as error:
        raise ListError(f"Line {line} is not CSV: {error}. Is a quote left open?") from None
