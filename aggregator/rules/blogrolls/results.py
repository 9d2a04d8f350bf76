"""What reading a list of blogs gives."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple


class ListError(Exception):
    """The file is no list of blogs. The message is fit to show to whoever gave it."""


@dataclass(frozen=True, slots=True)
class ListedBlog:
    """What is empty, the list has not said."""

    feed_url: str
    name: str = ""
    url: str = ""
    groups: tuple[str, ...] = ()
    description: str = ""
    language: str = ""
    image_url: str = ""
    handle: str = ""
    key: str = ""  # by which the list knows it, whatever its address
    filter: str = ""
    exclude: str = ""
    only_tags: tuple[str, ...] = ()
    excerpt_only: bool | None = None
    paused: bool | None = None

    def said(self) -> dict[str, Any]:
        """As JSON has it."""
        values = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return {name: list(it) if isinstance(it, tuple) else it for name, it in values.items() if it or it is False}


class Fault(Enum):
    REPEAT = auto()  # nothing is lost by it
    ENTRY = auto()
    LIST = auto()  # it cannot be known what the list means for its blogs


@dataclass(frozen=True, slots=True)
class Skipped:
    where: str
    reason: str
    fault: Fault = Fault.ENTRY
    entry: ListedBlog = ListedBlog("")  # as much of it as could be read

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


@dataclass(frozen=True, slots=True)
class BlogList:
    blogs: tuple[ListedBlog, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    unused: tuple[str, ...] = ()  # a line for each thing that it says and that we have no use for, with a count
    guess: str = ""  # what was assumed of a file that is not UTF-8


class Record(NamedTuple):
    """A blog as a list writes it, under the list's own names for its columns."""

    where: str
    columns: dict[str, Any]


class Unused(NamedTuple):
    what: str


Finding = Record | Skipped | Unused  # what the reader of each form yields
