"""How usual each word is on this site, and so what a text is about."""

import base64
import math
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import orjson

SLOTS = 2**19  # words share them by their hashes, so that the size is fixed and no word is kept
FEWEST_POSTS = 30  # a language with fewer is measured against the whole site
TITLE_WEIGHT = 3

Vector = dict[str, float]  # of length 1


@dataclass
class Usage:
    """Of fewer than 65,536 posts."""

    posts: Counter[str] = field(default_factory=Counter)  # by language
    holders: "array[int]" = field(default_factory=lambda: array("H", bytes(2 * SLOTS)))
    scale: float = 1  # the site's posts for each that was counted

    def add(self, words: Iterable[str], language: str) -> None:
        self.posts[language] += 1
        for slot in {zlib.crc32(word.encode()) % SLOTS for word in set(words)}:
            self.holders[slot] += 1

    def posts_with(self, word: str) -> int:
        return self.holders[zlib.crc32(word.encode()) % SLOTS]

    def posts_in(self, language: str) -> int:
        return self.posts[language] if self.posts[language] >= FEWEST_POSTS else self.posts.total()

    def vector(self, title: list[str], text: list[str], language: str) -> Vector:
        """TF-IDF, leaning towards rare words. What every post has weighs nothing."""
        posts, weights = self.posts_in(language) + 1, {}
        for word, count in Counter(title * TITLE_WEIGHT + text).items():
            if (rarity := posts / (self.posts_with(word) + 0.9)) > 1.2:
                weights[word] = (1 + math.log(count)) * math.log(rarity) ** 1.5
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    def pack(self) -> str:
        return base64.b64encode(zlib.compress(orjson.dumps(self.posts) + b"\n" + self.holders.tobytes())).decode()

    @classmethod
    def unpack(cls, packed: str, scale: float) -> Self:
        posts, _, holders = zlib.decompress(base64.b64decode(packed)).partition(b"\n")
        return cls(Counter(orjson.loads(posts)), array("H", holders), scale)


def likeness(one: Vector, other: Vector) -> float:
    """From 0 to 1."""
    return sum(one[word] * other[word] for word in one.keys() & other.keys())


def is_repost(likeness: float, title: str, other_title: str) -> bool:
    """One article under two addresses."""
    return likeness > (0.6 if title == other_title and title.strip() else 0.97)


def count_words(posts: Iterable[tuple[str, str]]) -> str:
    """Of pairs of a language and folded words."""
    usage = Usage()
    for language, words in posts:
        usage.add(words.split(), language)
    return usage.pack()
