"""Makes up pronounceable words. The commonest are the shortest, as in a real language."""

from functools import lru_cache
from random import Random

RANKS = 1_500_000  # A made-up site draws its words from this many.
TAG_RANKS = 100_000  # Its tags are the commonest of those.
CONSONANTS = dict(zip("kgtdnpbmyrlvsh", "කගතදනපබමයරලවසහ", strict=True))
VOWELS = {"a": "", "i": "ි", "u": "ු", "e": "ෙ", "o": "ො"}
SYLLABLES = [consonant + vowel for consonant in CONSONANTS for vowel in VOWELS]
IN_SINHALA = str.maketrans(CONSONANTS | VOWELS)


@lru_cache(maxsize=100_000)
def word_of_rank(rank: int) -> str:
    dice = Random(rank)
    fewest_syllables = len(str(rank)) // 2 + 1
    return "".join(dice.choices(SYLLABLES, k=dice.randint(fewest_syllables, fewest_syllables + 1)))


def in_sinhala(word: str) -> str:
    return word.translate(IN_SINHALA)
