"""Adding what a person names on the command line or uploads: addresses, and files that list blogs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings

from aggregator.core.errors import Invalid
from aggregator.intake.joining.adding import add_by_address, add_listed
from aggregator.rules.blogrolls.parsing import LARGEST_LIST, read_list
from aggregator.rules.blogrolls.results import BlogList, ListError

LIST_SUFFIXES = (".opml", ".xml", ".ini", ".txt", ".csv", ".tsv", ".json", ".yml", ".yaml", ".toml")


class Imported(NamedTuple):
    added: int
    found: BlogList

    def __str__(self) -> str:
        known = len(self.found.blogs) - self.added
        return f"{self.added} added, {known} already here, {len(self.found.skipped)} skipped"


def read_upload(name: str, file: IO[bytes]) -> BlogList:
    try:
        return read_list(file.read(LARGEST_LIST + 1), settings.FACES_URL)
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
    left = [*(f"skipped {it}" for it in found.skipped), *(f"not used: {it}" for it in found.unused)]
    return [found.guess, *left] if found.guess else left


def add_sources(sources: Iterable[str], report: Callable[[str], object]) -> list[Invalid]:
    """Goes on past a source that fails, and returns the failures."""
    failures = []
    for source in sources:
        try:
            for line in _add_source(source):
                report(line)
        except Invalid as error:
            failures.append(error)
    return failures


def _add_source(source: str) -> Iterator[str]:
    """Yields lines that say what was done."""
    path = Path(source).expanduser()
    is_address = "://" in source or not (
        path.exists() or source.startswith(("/", ".", "~")) or _named_like_a_list(path)
    )
    if is_address:
        try:
            blog, new = add_by_address(source)
        except Invalid as error:
            raise Invalid(source, error.reason) from None
        yield f"Added {blog.name} ({blog.feed_url})" if new else f"{blog.name} is already here ({blog.status})"
        return
    imported = import_list(read_file(source))
    yield from (f"{source}: {line}" for line in remarks(imported.found))
    yield f"{source}: {imported}"


def _named_like_a_list(path: Path) -> bool:
    """As blogs.opml is, and example.org/feed.xml is not."""
    return path.suffix.lower() in LIST_SUFFIXES and (len(path.parts) == 1 or "." not in path.parts[0])
