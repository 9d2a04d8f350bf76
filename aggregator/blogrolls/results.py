"""What reading a list of blogs gives."""

from dataclasses import dataclass


class ListError(Exception):
    """The file is no list of blogs. The message is fit to show to whoever gave it."""


@dataclass(frozen=True, slots=True)
class ListedBlog:
    feed_url: str
    name: str = ""
    site_url: str = ""
    groups: tuple[str, ...] = ()
    description: str = ""
    language: str = ""
    image_url: str = ""


@dataclass(frozen=True, slots=True)
class Skipped:
    where: str
    reason: str


@dataclass(frozen=True, slots=True)
class BlogList:
    blogs: tuple[ListedBlog, ...] = ()
    skipped: tuple[Skipped, ...] = ()


# What a reader of one form finds, with its line number: a blog as written, or the reason that there is none.
Finding = tuple[int, ListedBlog | str]
