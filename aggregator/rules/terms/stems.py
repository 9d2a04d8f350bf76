"""Finds a word's stem, which is what its forms have in common.

A word's script and its post's language choose the stemmer, so English words in a Sinhala post are stemmed as English.
"""

import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

import Stemmer

from aggregator.core.words import fold
from aggregator.rules.terms import affixes

# These are the stemmers of each script.
# The first stemmer serves every language that has none in that script.
STEMMERS = {
    "LATIN": "en ca cs da de eo es et eu fi fr ga hu id it lt nl no pl pt ro sr st sv tr",
    "CYRILLIC": "ru sr",
    "ARABIC": "ar fa",
    "DEVANAGARI": "hi ne",
    "GREEK": "el",
    "ARMENIAN": "hy",
    "HEBREW": "yi",
    "BENGALI": "bn",
    "MALAYALAM": "ml",
    "SINHALA": "si",
    "TAMIL": "ta",
    "THAANA": "dv",
    "HANGUL": "ko",
}
MAX_CACHED_WORDS = 25_000  # This holds for each language.
# Each of these languages has no stemmer, and uses that of a close one.
NEAREST = {"nb": "no", "nn": "no", "ms": "id", "bs": "sr", "hr": "sr", "sh": "sr", "gl": "pt", "af": "nl", "sk": "cs"}


@lru_cache(maxsize=1024)
def script_of(letter: str) -> str:
    """Returns the first word of a letter's Unicode name, such as LATIN."""
    return unicodedata.name(letter, "").partition(" ")[0]


def _stemmers_for(letter: str) -> list[str]:
    return STEMMERS.get(script_of(letter), "").split()


@lru_cache(maxsize=1024)
def stemmer_of(letter: str, language: str) -> str:
    """Returns the stemmer for words that start with a letter, or "" for a digit and in a script that has none."""
    stemmers = _stemmers_for(letter)
    own = NEAREST.get(language, language)
    if own in stemmers:
        return own
    return stemmers[0] if stemmers else ""


def stem(word: str, language: str) -> str:
    """Returns a word's stem, folded. The word must be in lower case with its accents, which Snowball's rules need."""
    stemmer = stemmer_of(word[0], language)
    if stemmer in affixes.ENDINGS:
        return affixes.without_affixes(fold(word), stemmer)
    if not stemmer:
        return fold(word)
    return fold(_snowball(stemmer).stemWord(word) or word)


class OtherStems(dict[str, str]):
    """Maps each word of a language to its stem, or to "" if the word is its own stem, and caches the answer.

    Indexing would take twice as long through `lru_cache`.
    """

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, word: str) -> str:
        if len(self) >= MAX_CACHED_WORDS:
            self.clear()
        root = stem(word, self.language)
        if root == fold(word):
            root = ""
        self[word] = root
        return root


@lru_cache(maxsize=3)
def other_stems(language: str) -> OtherStems:
    return OtherStems(language)


@lru_cache(maxsize=256)
def possible_stems(word: str) -> dict[str, list[str]]:
    """Returns each stem that a word of unknown language may have, with the stemmers that give it."""
    found = defaultdict(list)
    for stemmer in _stemmers_for(word[0]):
        found[stem(word, stemmer)].append(stemmer)
    return dict(found)


def languages_of(stemmers: list[str]) -> list[str]:
    """Returns the languages that use one of these stemmers as their own."""
    return [*stemmers, *(language for language, nearest in NEAREST.items() if nearest in stemmers)]


@cache
def _snowball(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)  # The 0 switches off its own cache.
