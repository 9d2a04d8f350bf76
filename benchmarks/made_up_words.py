"""Makes up pronounceable words. The commonest are the shortest, as in a real language."""

from functools import lru_cache
from random import Random

CONSONANTS = dict(zip("kgtdnpbmyrlvsh", "කගතදනපබමයරලවසහ", strict=True))
VOWELS = {"a": "", "i": "ි", "u": "ු", "e": "ෙ", "o": "ො"}
IN_SINHALA = str.maketrans(CONSONANTS | VOWELS)


@lru_cache(maxsize=100_000)
def word_of_rank(rank: int) -> str:
    dice = Random(rank)
    syllables = dice.randint(max(1, len(str(rank)) // 2 + 1), len(str(rank)) // 2 + 2)
    return "".join(dice.choice(list(CONSONANTS)) + dice.choice(list(VOWELS)) for _ in range(syllables))


def in_sinhala(word: str) -> str:
    return word.translate(IN_SINHALA)
