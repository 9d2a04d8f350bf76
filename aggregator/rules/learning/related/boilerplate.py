"""Takes out of a blog's texts the passages that the blog repeats, such as a greeting or a plea to subscribe."""

from collections import Counter
from collections.abc import Iterator

PASSAGE_WORDS = 6
MIN_REPEATS = 3  # A passage is boilerplate once this many of a blog's posts have it.


def without_boilerplate(texts: list[list[str]]) -> list[list[str]]:
    """Takes the words of some posts of one blog, and returns each post's without the repeated passages."""
    if len(texts) < MIN_REPEATS:
        return texts
    posts_with: Counter[tuple[str, ...]] = Counter()
    for text in texts:
        posts_with.update(set(_passages(text)))
    repeated = {passage for passage, posts in posts_with.items() if posts >= MIN_REPEATS}
    if not repeated:
        return texts
    return [_without(text, repeated) for text in texts]


def _without(text: list[str], repeated: set[tuple[str, ...]]) -> list[str]:
    dropped: set[int] = set()
    for start, passage in enumerate(_passages(text)):
        if passage in repeated:
            dropped.update(range(start, start + PASSAGE_WORDS))
    return [word for place, word in enumerate(text) if place not in dropped]


def _passages(text: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(text[start:] for start in range(PASSAGE_WORDS)), strict=False)
