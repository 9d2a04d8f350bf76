"""Writes how a word sounds, in Latin letters, so that words can be compared whatever their script or spelling.

There are three levels, each coarser than the last. For both கவிதை and `kavidhai` they are the letters (`kavitai` and
`kavidai`), the sound (`kavitai`) and the key (`kviti`).
"""

import re
from functools import lru_cache

import regex
from anyascii import anyascii

# In the scripts of South Asia a consonant with no sign after it carries an "a", which anyascii leaves out.
BARE_CONSONANT = regex.compile(r"\p{InSC=Consonant}(?![\p{InSC=Vowel_Dependent}\p{InSC=Virama}\p{InSC=Pure_Killer}])")
NOT_A_LETTER = re.compile("[^a-z]")
SPELLINGS = {"ae": "a", "ee": "i", "oo": "u", "ck": "k", "zh": "l", "x": "ks", "w": "v"}
OTHER_SPELLING = re.compile("|".join(SPELLINGS))
NASAL = re.compile("m(?=[^aeiouybpm])")  # anyascii writes the sign for any nasal as "m".
BREATH = re.compile("(?<=[^aeiou])h")
ALIKE = str.maketrans("bfdgqcjzyeo", "pptkksssiiu")
REPEATED = re.compile(r"(.)\1+")
KEY_LETTERS = "hiklmnprstuv"  # These are all that are left.
MAX_KEY_LENGTH = 60


@lru_cache(maxsize=2048)
def romanised(word: str) -> str:
    """Returns a folded word in the letters a to z, without the doubled letters and the h's that people add at will."""
    if not word.isascii():
        word = anyascii(BARE_CONSONANT.sub(r"\g<0>a", word)).lower()
    letters = NASAL.sub("n", NOT_A_LETTER.sub("", word))
    letters = OTHER_SPELLING.sub(lambda found: SPELLINGS[found[0]], letters)
    return REPEATED.sub(r"\1", BREATH.sub("", letters))


@lru_cache(maxsize=2048)
def sound(word: str) -> str:
    """Returns a word romanised, with one letter for each group of sounds that people mix up."""
    return REPEATED.sub(r"\1", romanised(word).translate(ALIKE))


def sound_key(word: str) -> str:
    """Returns the key under which a word is filed, which is its sound without any "a".

    Scripts differ in where they write that vowel, and people in whether they say it. Without it, one slip in any script
    changes about one letter of the key.
    """
    return sound(word).replace("a", "")[:MAX_KEY_LENGTH]
