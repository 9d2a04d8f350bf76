"""What the forms of a word have in common.

A word's script and its post's language choose the stemmer, so English words in a Sinhala post are stemmed as English.
"""

import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

import Stemmer

from aggregator.core.words import fold
from aggregator.rules.terms import affixes

# By the first word of a letter's Unicode name. The first stemmer serves every language that has none in that script.
STEMMERS = {
    "LATIN": "en ca cs da de eo es et eu fi fr ga hu id it lt nl no pl pt ro sr st sv tr",
    "CYRILLIC": "ru sr",
    "ARABIC": "ar fa",
    "DEVANAGARI": "hi ne",
    "GREEK": "el",
    "ARMENIAN": "hy",
    "HEBREW": "yi",
    "SINHALA": "si",
    "TAMIL": "ta",
    "THAANA": "dv",
    "HANGUL": "ko",
}
REMEMBERED = 25_000  # words of a language
NEAREST = {"nb": "no", "nn": "no", "ms": "id", "bs": "sr", "hr": "sr", "sh": "sr", "gl": "pt", "af": "nl", "sk": "cs"}


def _stemmers_for(letter: str) -> list[str]:
    return STEMMERS.get(unicodedata.name(letter, "").partition(" ")[0], "").split()


@lru_cache(maxsize=1024)
def stemmer_of(letter: str, language: str) -> str:
    """For words that start with it. Empty for a digit, and in a script that has none."""
    stemmers, own = _stemmers_for(letter), NEAREST.get(language, language)
    return own if own in stemmers else "".join(stemmers[:1])


def stem(word: str, language: str) -> str:
    """Folded. The word is in lower case, and keeps its accents, since Snowball's rules need them."""
    stemmer = stemmer_of(word[0], language)
    if stemmer in affixes.ENDINGS:
        return affixes.without_affixes(fold(word), stemmer)
    return fold((stemmer and _snowball(stemmer).stemWord(word)) or word)


class OtherStems(dict[str, str]):
    """Each word's stem, or "" where it is its own. Indexing would take twice as long through `lru_cache`."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, word: str) -> str:
        if len(self) >= REMEMBERED:
            self.clear()
        root = stem(word, self.language)
        return self.setdefault(word, "" if root == fold(word) else root)


other_stems = lru_cache(maxsize=3)(OtherStems)


@lru_cache(maxsize=256)
def possible_stems(word: str) -> dict[str, list[str]]:
    """For a word whose language is not known: each stem, with the stemmers that give it."""
    found = defaultdict(list)
    for stemmer in _stemmers_for(word[0]):
        found[stem(word, stemmer)].append(stemmer)
    return dict(found)


def languages_of(stemmers: list[str]) -> list[str]:
    """Those whose own stemmer is one of these."""
    return [*stemmers, *(language for language, nearest in NEAREST.items() if nearest in stemmers)]


@cache
def _snowball(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)
