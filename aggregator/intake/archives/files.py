"""Opens an archive, which is a file, perhaps compressed, or a folder of files, and reads it by its format."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from w3lib.encoding import read_bom

from aggregator.core.errors import Invalid
from aggregator.feeds.results import FeedError
from aggregator.intake.archives.items import CUT_OFF, ArchivePart, Unusable
from aggregator.intake.archives.json_lines import read_json_lines
from aggregator.intake.archives.planet_feeds import read_planet_feed

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_PEEK_BYTES = 2000


def read_archive(path: Path) -> Iterator[ArchivePart]:
    """Yields an archive's posts, and a report of each thing in it that cannot be used.

    Raises Invalid if the archive cannot be read to its end. Some of its posts may have been yielded by then.
    """
    try:
        if path.is_dir():
            yield from _read_folder(path)
        else:
            yield from _read_file(path)
    except (OSError, FeedError) as error:
        raise Invalid(str(path), _reason(error)) from None


def _read_folder(folder: Path) -> Iterator[ArchivePart]:
    """Reads a folder such as Venus's cache, which has a file for each entry. Its subfolders hold no posts."""
    for path in folder.iterdir():
        if path.is_file() and not path.name.startswith("."):
            try:
                yield from _read_file(path)
            except FeedError as error:
                yield Unusable(str(path), str(error))


def _read_file(path: Path) -> Iterator[ArchivePart]:
    """Raises FeedError if the file is not an archive, and Invalid if it is a damaged one."""
    try:
        yield from _read_by_format(path)
    except EOFError:
        raise Invalid(str(path), CUT_OFF) from None
    except (OSError, lzma.LZMAError, zlib.error) as error:
        raise Invalid(str(path), _reason(error)) from None


def _read_by_format(path: Path) -> Iterator[ArchivePart]:
    with path.open("rb") as raw:
        # A file in Venus's cache is named for its entry's id, which may end in anything.
        is_compressed = path.suffix in _DECOMPRESSORS and not raw.peek(1).startswith(b"<")
        file = _DECOMPRESSORS[path.suffix](raw) if is_compressed else raw
        start = file.peek(_PEEK_BYTES)
        encoding = read_bom(start)[0] or "utf-8"
        start_text = start.decode(encoding, "ignore").lstrip("\ufeff \t\r\n")
        if start_text.startswith("<"):
            yield from read_planet_feed(file, str(path))
        elif start_text.startswith("{"):
            # Bytes that are not UTF-8 become surrogates, by which the line that holds them is recognised and skipped.
            errors = "surrogateescape" if encoding == "utf-8" else "replace"
            yield from read_json_lines(TextIOWrapper(file, encoding, errors), str(path))
        else:
            raise FeedError("This is not an archive. Give JSON Lines, with one object a line, or a planet's own feed.")


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
