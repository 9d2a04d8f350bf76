"""Measures how usual each word is on this site, and from that what a text is about."""

import base64
import math
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import orjson

from aggregator.rules.learning.subject_terms import terms

SLOTS = 2**20  # Words share these by their hashes, so that the size is fixed and no word is kept.
MIN_POSTS_OF_LANGUAGE = 30  # A language with fewer posts is measured against the whole site.
TITLE_WEIGHT = 3  # A word in the title counts as this many in the text.
# Subject terms are counted beside the words, each after one of these signs.
TERM = "·"
STRESSED_TERM = "§"

# A word's rarity is the number of posts for each one that holds it.
RARITY_SMOOTHING = 0.9  # This is added to the count of those that hold it, which may be 0.
MIN_RARITY = 1.2  # A word that is no rarer than this weighs nothing.
RARITY_EXPONENT = 1.5  # Plain TF-IDF has 1. This leans further towards rare words.

# Two posts that are more similar than this are one article.
REPOST_SIMILARITY = 0.97
REPOST_SIMILARITY_WITH_SAME_TITLE = 0.6

Vector = dict[str, float]  # This has a weight for each word, and a length of 1.


@dataclass
class Usage:
    """Counts the posts that hold each word. A count has 16 bits, so fewer than 65,536 posts may be added."""

    posts: Counter[str] = field(default_factory=Counter)  # The keys are languages.
    posts_by_slot: "array[int]" = field(default_factory=lambda: array("H", bytes(2 * SLOTS)))
    scale: float = 1  # The site has this many posts for each one that was counted.

    def add(self, words: Iterable[str], language: str) -> None:
        """Counts one post."""
        self.posts[language] += 1
        for slot in {zlib.crc32(word.encode()) % SLOTS for word in set(words)}:
            self.posts_by_slot[slot] += 1

    def posts_with(self, word: str) -> int:
        return self.posts_by_slot[zlib.crc32(word.encode()) % SLOTS]

    def posts_with_term(self, term: str) -> tuple[int, int]:
        """Returns how many posts have a subject term, and how many of them repeat it or have it in their titles."""
        return self.posts_with(TERM + term), self.posts_with(STRESSED_TERM + term)

    def posts_in(self, language: str) -> int:
        """Returns the number of posts against which a word in this language is measured."""
        if self.posts[language] >= MIN_POSTS_OF_LANGUAGE:
            return self.posts[language]
        return self.posts.total()

    def vector(self, title: list[str], text: list[str], language: str) -> Vector:
        """Returns the TF-IDF weights of a post's words. A word that nearly every post has is left out."""
        post_count = self.posts_in(language) + 1
        weights = {}
        for word, count in Counter(title * TITLE_WEIGHT + text).items():
            rarity = post_count / (self.posts_with(word) + RARITY_SMOOTHING)
            if rarity > MIN_RARITY:
                weights[word] = (1 + math.log(count)) * math.log(rarity) ** RARITY_EXPONENT
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    def pack(self) -> str:
        """Returns the counts as text that can be stored."""
        content = orjson.dumps(self.posts) + b"\n" + self.posts_by_slot.tobytes()
        return base64.b64encode(zlib.compress(content)).decode()

    @classmethod
    def unpack(cls, packed: str, scale: float) -> Self:
        posts, _, posts_by_slot = zlib.decompress(base64.b64decode(packed)).partition(b"\n")
        return cls(Counter(orjson.loads(posts)), array("H", posts_by_slot), scale)


def similarity(one: Vector, other: Vector) -> float:
    """Returns the cosine similarity of two vectors, from 0 to 1."""
    return sum(one[word] * other[word] for word in one.keys() & other.keys())


def is_repost(word_similarity: float, title: str, other_title: str) -> bool:
    """Says whether two posts are one article under two addresses."""
    if title == other_title and title.strip():
        return word_similarity > REPOST_SIMILARITY_WITH_SAME_TITLE
    return word_similarity > REPOST_SIMILARITY


def count_words(posts: Iterable[tuple[str, str, str]]) -> str:
    """Takes the language and the folded title and text of each post, and returns their packed `Usage`."""
    usage = Usage()
    for language, title, text in posts:
        counts = Counter(terms(title, language) * 2 + terms(text, language))
        all_terms = [TERM + term for term in counts]
        stressed_terms = [STRESSED_TERM + term for term, count in counts.items() if count > 1]
        usage.add([*title.split(), *text.split(), *all_terms, *stressed_terms], language)
    return usage.pack()
