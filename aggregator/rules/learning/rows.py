"""Defines posts as learning sees them. Their titles and texts are folded words, with spaces between."""

from typing import NamedTuple

CLASSIFIER_CHARACTERS = 1500  # The classifier reads this much of a post's stored text.
STORY_CHARACTERS = 2500  # The search for stories reads this much.
MIN_BLOGS_IN_A_STORY = 2


class ClassifierPost(NamedTuple):
    """A post that the classifier learns from, or is to categorise."""

    id: int
    blog: int
    title: str
    text: str
    categories: list[str]
    is_correction: bool = False  # Whether an admin chose its categories.


class StoryCandidate(NamedTuple):
    """A post that may be part of a story."""

    id: int
    blog: int
    day: float  # When it was listed, in days from any fixed moment.
    language: str
    title: str
    text: str
    own_key: int  # The key of its own page, or 0 if it has none.
    links: list[int]  # The keys of the pages that it links to.
    tags: str = ""
