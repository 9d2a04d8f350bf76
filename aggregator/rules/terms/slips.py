"""Says which words a typed one may be a slip for, and how unlikely each slip is. `respelling.py` explains the costs."""

import math
import unicodedata
from collections import Counter
from functools import lru_cache

from rapidfuzz.distance import OSA

from aggregator.core.words import fold
from aggregator.rules.terms.sounds import KEY_LETTERS, REPEATED, romanised, sound, sound_key
from aggregator.rules.terms.stems import script_of, stem

SLIP_COST = 6  # A letter is left out, doubled or swapped with the next. The word meant must be 400 times as common.
STRAY_LETTER_COST = 2  # A wrong or extra letter costs this much more, since there are so many that it could be.
FIRST_LETTER_COST = 1.5  # A slip costs this much more if it is in the first letter.
MIN_LETTERS_FOR_SLIP = 3
MIN_LETTERS_FOR_TWO_SLIPS = 7

OTHER_SCRIPT_COST = 4
OTHER_SOUND_COST = 4  # A word in another script costs this for each sound that differs.
OTHER_LETTER_COST = 1.5  # It costs this for each Latin letter that differs, even if the sound is alike.
LETTERS_PER_OTHER_SOUND = 4  # It may differ by one sound in this many.
OTHER_ENDING_COST = 3  # People type a word's plain form, which the site may have only with endings.
MIN_SOUNDS_BEFORE_ENDING = 3
MIN_KEY_BEFORE_ENDING = 3
VOWELS = "aeiou"

CODES_PER_ALPHABET = 128


def near_spellings(word: str) -> set[str]:
    """Returns all that one slip could have made this word from."""
    return _within_one_edit(word, _alphabet_of(word[0]))


def near_keys(word: str) -> set[str]:
    """Returns the sound keys of the words that sound nearly as this one does."""
    return _within_one_edit(sound_key(word), KEY_LETTERS)


def start_of_keys(word: str) -> str:
    """Returns how the sound keys of a word's other forms begin, or "" if it is short or not in Latin letters."""
    start = sound_key(word).rstrip(VOWELS)
    return start if len(start) >= MIN_KEY_BEFORE_ENDING and script_of(word[0]) == "LATIN" else ""


def _within_one_edit(text: str, alphabet: str) -> set[str]:
    edits = {text}
    for place in range(len(text) + 1):
        start = text[:place]
        rest = text[place:]
        edits.add(start + rest[1:])
        edits.add(start + rest[1:2] + rest[:1] + rest[2:])
        for letter in alphabet:
            edits.add(start + letter + rest)
            edits.add(start + letter + rest[1:])
    return edits


@lru_cache(maxsize=256)
def _alphabet_of(letter: str) -> str:
    """Returns the folded letters and signs that lie near a letter in Unicode, which keeps each alphabet together."""
    first_code = ord(letter) // CODES_PER_ALPHABET * CODES_PER_ALPHABET
    characters = map(chr, range(first_code, first_code + CODES_PER_ALPHABET))
    return "".join(other for other in characters if unicodedata.category(other)[0] in "LM" and fold(other) == other)


def cost_of_typing(typed: str, meant: str) -> float:
    """Returns the cost of typing one folded word for another, which is infinite if nobody would."""
    if typed == meant:
        return 0
    if script_of(typed[0]) == script_of(meant[0]):
        return _cost_of_slips(typed, meant)
    if script_of(typed[0]) == "LATIN":
        return _cost_by_sound(typed, meant)
    return math.inf


def _cost_by_sound(typed: str, meant: str) -> float:
    costs = [math.inf]
    other_sounds = OSA.distance(sound(typed), sound(meant))
    if other_sounds <= len(sound(typed)) // LETTERS_PER_OTHER_SOUND:
        other_letters = OSA.distance(romanised(typed), romanised(meant))
        costs.append(OTHER_SOUND_COST * other_sounds + OTHER_LETTER_COST * other_letters)
    if _differs_in_ending(typed, meant):
        start = romanised(typed).rstrip(VOWELS)
        other_letters = OSA.distance(start, romanised(meant)[: len(start)])
        costs.append(OTHER_ENDING_COST + OTHER_LETTER_COST * other_letters)
    return OTHER_SCRIPT_COST + min(costs)


def _differs_in_ending(typed: str, meant: str) -> bool:
    """Says whether a word of the site sounds as the typed one does, but for what follows its stem."""
    start = sound(typed).rstrip(VOWELS)
    if len(start) < MIN_SOUNDS_BEFORE_ENDING or not sound(meant).startswith(start):
        return False
    return len(sound(stem(meant, "")).rstrip(VOWELS)) <= len(start)


def _cost_of_slips(typed: str, meant: str) -> float:
    slips: float = OSA.distance(typed, meant)
    max_slips = (len(typed) >= MIN_LETTERS_FOR_SLIP) + (len(typed) >= MIN_LETTERS_FOR_TWO_SLIPS)
    if 1 < slips <= 2 * max_slips and sound(typed) == sound(meant):
        slips = (1 + slips) / 2  # It was spelt as it sounds, so each slip after the first counts for half.
    if math.floor(slips) > max_slips:
        return math.inf
    has_extra_letter = bool(Counter(REPEATED.sub(r"\1", typed)) - Counter(meant))
    has_wrong_letter = len(typed) == len(meant) and sorted(typed) != sorted(meant)
    cost = SLIP_COST * slips + FIRST_LETTER_COST * (typed[0] != meant[0])
    return cost + STRAY_LETTER_COST * (has_extra_letter or has_wrong_letter)
