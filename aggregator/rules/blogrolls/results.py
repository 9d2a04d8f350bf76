"""Defines what reading a list of blogs returns and raises."""

from dataclasses import dataclass, fields
from enum import Enum, auto
from typing import Any, NamedTuple


class ListError(Exception):
    """The file is not a list of blogs. The message is fit to show to whoever supplied it."""


@dataclass(frozen=True, slots=True)
class ListedBlog:
    """Holds what a list says about one blog. A field that the list does not give is empty or None."""

    feed_url: str
    name: str = ""
    url: str = ""
    groups: tuple[str, ...] = ()
    description: str = ""
    language: str = ""
    image_url: str = ""
    handle: str = ""
    key: str = ""  # The list identifies the blog by this, even when the blog's address changes.
    filter: str = ""
    exclude: str = ""
    only_tags: tuple[str, ...] = ()
    excerpt_only: bool | None = None
    paused: bool | None = None

    def said(self) -> dict[str, Any]:
        """Returns the fields that the list gives, as JSON values."""
        given = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if value or value is False:
                given[field.name] = list(value) if isinstance(value, tuple) else value
        return given


class Fault(Enum):
    """Says how much is lost when a part of a list is skipped."""

    REPEAT = auto()  # The entry repeats an earlier one, so nothing is lost.
    ENTRY = auto()  # One entry is lost.
    LIST = auto()  # It cannot be known what the list as a whole means for its blogs.


@dataclass(frozen=True, slots=True)
class Skipped:
    where: str
    reason: str
    fault: Fault = Fault.ENTRY
    entry: ListedBlog = ListedBlog("")  # This holds as much of the entry as could be read.

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass(frozen=True, slots=True)
class BlogList:
    blogs: tuple[ListedBlog, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    unused: tuple[str, ...] = ()  # Each line names something in the list that we have no use for, and counts it.
    guess: str = ""  # If the file is not UTF-8, this message says which encoding was assumed.


class Record(NamedTuple):
    """Holds one blog as a list writes it, under the list's own names for its columns."""

    where: str
    columns: dict[str, Any]


class Unused(NamedTuple):
    """Reports a column, a setting or a section that we have no use for."""

    what: str


ListPart = Record | Skipped | Unused  # The parser of each format yields these.
