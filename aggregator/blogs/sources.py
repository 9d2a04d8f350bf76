"""Adding what a person names on the command line or uploads: addresses, and files that list blogs."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from aggregator.blogrolls.reading import LARGEST_LIST, read_list
from aggregator.blogrolls.results import ListError
from aggregator.blogs.adding import add_by_address, add_listed
from aggregator.core.errors import Invalid

LIST_SUFFIXES = (".opml", ".xml", ".ini", ".txt", ".csv")


class Imported(NamedTuple):
    added: int
    known: int
    skipped: list[str]

    def __str__(self) -> str:
        return f"{self.added} added, {self.known} already here, {len(self.skipped)} skipped"


def import_list(name: str, file: IO[bytes]) -> Imported:
    try:
        found = read_list(file.read(LARGEST_LIST + 1))
    except ListError as error:
        raise Invalid(name, str(error)) from None
    added = sum(add_listed(found.blogs))
    return Imported(added, len(found.blogs) - added, [f"{it.where}: {it.reason}" for it in found.skipped])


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
    try:
        with path.open("rb") as file:
            imported = import_list(source, file)
    except OSError as error:
        raise Invalid(source, f"{error.strerror}.") from None
    yield from (f"{source}: skipped {line}" for line in imported.skipped)
    yield f"{source}: {imported}"


def _named_like_a_list(path: Path) -> bool:
    """As blogs.opml is, and example.org/feed.xml is not."""
    return path.suffix.lower() in LIST_SUFFIXES and (len(path.parts) == 1 or "." not in path.parts[0])
