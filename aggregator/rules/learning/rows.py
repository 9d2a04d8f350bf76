"""Posts as learning sees them. Titles and texts are folded words, with spaces between."""

from typing import NamedTuple

FILED_CHARACTERS, TOLD_CHARACTERS = 1500, 2500  # of a post's stored text that are read


class Filed(NamedTuple):
    id: int
    blog: int
    title: str
    text: str
    categories: list[str]
    is_correction: bool = False


class Told(NamedTuple):
    id: int
    blog: int
    day: float  # when it was listed, in days from any fixed moment
    language: str
    title: str
    text: str
    own_key: int  # of its page, or 0
    links: list[int]  # the keys of the pages that it links to
