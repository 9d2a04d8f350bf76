"""Adds what a person names on the command line or uploads: addresses, and files that list blogs."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings

from aggregator.core.errors import Invalid
from aggregator.intake.joining.adding import add_by_address, add_listed
from aggregator.rules.blogrolls.parsing import MAX_LIST_BYTES, read_list
from aggregator.rules.blogrolls.results import BlogList, ListError

LIST_SUFFIXES = (".opml", ".xml", ".ini", ".txt", ".csv", ".tsv", ".json", ".yml", ".yaml", ".toml")


class Imported(NamedTuple):
    """The outcome of importing a list."""

    added: int
    found: BlogList

    def __str__(self) -> str:
        known = len(self.found.blogs) - self.added
        return f"{self.added} added, {known} already here, {len(self.found.skipped)} skipped"


def read_upload(name: str, file: IO[bytes]) -> BlogList:
    """Reads a list of blogs from an open file. Raises `Invalid`, under the file's name, if it is no such list."""
    try:
        return read_list(file.read(MAX_LIST_BYTES + 1), settings.FACES_URL)
    except ListError as error:
        raise Invalid(name, str(error)) from None


def read_file(name: str) -> BlogList:
    try:
        with Path(name).expanduser().open("rb") as file:
            return read_upload(name, file)
    except OSError as error:
        raise Invalid(name, f"{error.strerror}.") from None


def import_list(found: BlogList) -> Imported:
    return Imported(add_listed(found.blogs), found)


def remarks(found: BlogList) -> list[str]:
    """Returns a line for each thing about a list that was guessed, skipped or not used."""
    lines = [found.guess] if found.guess else []
    lines += [f"skipped {skip}" for skip in found.skipped]
    lines += [f"not used: {unused}" for unused in found.unused]
    return lines


def add_sources(sources: Iterable[str], report: Callable[[str], object]) -> list[Invalid]:
    """Adds each address or file, and reports what was done. It goes on past a failure, and returns the failures."""
    failures = []
    for source in sources:
        try:
            for line in _add_source(source):
                report(line)
        except Invalid as error:
            failures.append(error)
    return failures


def _add_source(source: str) -> list[str]:
    """Adds an address or a file, and returns lines that say what was done."""
    if _is_a_file(source):
        imported = import_list(read_file(source))
        return [f"{source}: {line}" for line in (*remarks(imported.found), imported)]
    try:
        blog, is_new = add_by_address(source)
    except Invalid as error:
        raise Invalid(source, error.reason) from None
    if is_new:
        return [f"Added {blog.name} ({blog.feed_url})"]
    return [f"{blog.name} is already here ({blog.status})"]


def _is_a_file(source: str) -> bool:
    """Returns whether a file was meant, even a missing one: blogs.opml is a file, and example.org/feed.xml is not."""
    path = Path(source).expanduser()
    if "://" in source:
        return False
    if path.exists() or source.startswith(("/", ".", "~")):
        return True
    starts_with_a_host = len(path.parts) > 1 and "." in path.parts[0]
    return path.suffix.lower() in LIST_SUFFIXES and not starts_with_a_host
