"""Turns the words of some posts into terms that can be compared, and says how rare each term is.

A term is a word's stem. In a script without spaces, where each character is stored as a word, it is a few characters
in a row.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import regex

from aggregator.core.words import UNSPACED
from aggregator.rules.learning.related.boilerplate import without_boilerplate
from aggregator.rules.learning.usage import RARITY_EXPONENT, RARITY_SMOOTHING, TITLE_WEIGHT, Usage, Vector
from aggregator.rules.terms.stems import other_stems

OPENING_TERMS = 60  # These count twice, because a post tends to open with its subject.
MAX_WEIGHED_TERMS = 700
# Rarity is scaled as if at least this many posts had been counted, so that a handful can make no word look rare.
MIN_POSTS_FOR_RARITY = 100
MIN_HOLDERS = 2  # A term of one post is taken to be no rarer than one that two posts share.

UNSPACED_CHARACTER = regex.compile(UNSPACED, regex.V1)
IDEOGRAPH = regex.compile(r"\p{Han}")
IDEOGRAPHS_IN_TERM = 2
LETTERS_IN_TERM = 3


class WrittenPost(NamedTuple):
    """A post with the folded words of its title and of the start of its text."""

    id: int
    title: list[str]
    text: list[str]
    language: str
    blog: int
    listed_at: datetime


@dataclass(frozen=True)
class Wording:
    """A post's terms."""

    title: list[str]
    terms: list[str]  # These are the title's and then the text's, in order.
    counts: Counter[str]
    rarity: dict[str, float]  # This runs from 0, for a term of every post, to nearly 1.
    vector: Vector

    def has_phrase(self, phrase: list[str]) -> bool:
        return f" {' '.join(phrase)} " in self._spaced_terms

    @cached_property
    def _spaced_terms(self) -> str:
        return f" {' '.join(self.terms)} "


def is_unspaced(word: str) -> bool:
    return not word.isascii() and UNSPACED_CHARACTER.match(word) is not None


def wordings_of(posts: Sequence[WrittenPost], usage: Usage) -> dict[int, Wording]:
    """Returns each post's wording by its id. The posts themselves show what their blogs repeat."""
    by_language = defaultdict(list)
    for post in _without_boilerplate(posts):
        by_language[post.language].append(post)
    wordings: dict[int, Wording] = {}
    for language, its_posts in by_language.items():
        wordings |= _wordings_in(language, its_posts, usage)
    return wordings


def _without_boilerplate(posts: Sequence[WrittenPost]) -> list[WrittenPost]:
    by_blog = defaultdict(list)
    for post in posts:
        by_blog[post.blog].append(post)
    trimmed = []
    for its_posts in by_blog.values():
        texts = without_boilerplate([post.text for post in its_posts])
        trimmed += [post._replace(text=text) for post, text in zip(its_posts, texts, strict=True)]
    return trimmed


def _wordings_in(language: str, posts: list[WrittenPost], usage: Usage) -> dict[int, Wording]:
    words = {word for post in posts for word in (*post.title, *post.text)}
    characters = set(filter(is_unspaced, words))
    known_stems = other_stems(language)
    stems = {word: known_stems[word] or word for word in words - characters}
    titles = [_terms(post.title, stems, characters) for post in posts]
    texts = [_terms(post.text, stems, characters) for post in posts]

    rarity = _rarity_of_stems(stems, language, usage)
    if characters:
        # The site counts only single characters, so their runs are counted among the posts at hand.
        runs: Counter[str] = Counter()
        for title, text in zip(titles, texts, strict=True):
            runs.update({*title, *text} - rarity.keys())
        rarity |= {run: _rarity(holders, len(posts)) for run, holders in runs.items()}
    weights = {term: value**RARITY_EXPONENT for term, value in rarity.items()}
    return {
        post.id: Wording(title, title + text, Counter(title + text), rarity, _vector(title, text, weights))
        for post, title, text in zip(posts, titles, texts, strict=True)
    }


def _terms(words: list[str], stems: dict[str, str], characters: set[str]) -> list[str]:
    if characters.isdisjoint(words):
        return list(map(stems.__getitem__, words))
    terms: list[str] = []
    for are_characters, group in groupby(words, characters.__contains__):
        stretch = list(group)
        terms += _runs(stretch) if are_characters else map(stems.__getitem__, stretch)
    return terms


def _runs(characters: list[str]) -> list[str]:
    """Returns the overlapping runs of characters that stand in for words."""
    runs = []
    for start, character in enumerate(characters):
        end = start + (IDEOGRAPHS_IN_TERM if IDEOGRAPH.match(character) else LETTERS_IN_TERM)
        if end <= len(characters):
            runs.append("".join(characters[start:end]))
    return runs


def _rarity_of_stems(stems: dict[str, str], language: str, usage: Usage) -> dict[str, float]:
    """Returns the rarity of each stem, which is that of its most usual form.

    It is measured among the posts of one language, however few. Among all posts, its commonest words would look rare.
    """
    posts = usage.posts[language] if language else 0
    posts = posts or usage.posts.total()
    holders = {root: usage.posts_with(root) for root in set(stems.values())}
    for word, root in stems.items():
        if word != root:
            holders[root] = max(holders[root], usage.posts_with(word))
    rarities = {count: _rarity(count, posts) for count in set(holders.values())}
    return {root: rarities[count] for root, count in holders.items()}


def _rarity(holders: int, posts: int) -> float:
    posts_for_each = (posts + 1) / (max(holders, MIN_HOLDERS) + RARITY_SMOOTHING)
    return max(0, math.log(posts_for_each, max(posts, MIN_POSTS_FOR_RARITY)))


def _vector(title: list[str], text: list[str], weights: dict[str, float]) -> Vector:
    counts = Counter(title * TITLE_WEIGHT + text[:OPENING_TERMS] + text[:MAX_WEIGHED_TERMS])
    vector = {term: (1 + math.log(count)) * weights[term] for term, count in counts.items()}
    length = math.hypot(*vector.values()) or 1
    return {term: weight / length for term, weight in vector.items()}
