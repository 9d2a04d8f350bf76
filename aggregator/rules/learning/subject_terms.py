"""Turns a post's folded words into the terms by which stories and related posts are found.

Numbers and the names of months and weekdays are left out, because they would join posts by the calendar.
"""

import re
import runpy
from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import regex

from aggregator.core.words import UNSPACED, words
from aggregator.feeds.dates.names import MONTHS, WEEKDAYS
from aggregator.rules.terms.stems import other_stems

UNSPACED_RUN = regex.compile(rf"((?:{UNSPACED}\p{{M}}* ?)+)", regex.V1)
FIRST_IDEOGRAPH = "\u3400"  # From here on, Unicode has scripts in which a character is a syllable or a word.
GAP = "0"  # This stands where a date was, and is then left out like any number.


def terms(text: str, language: str) -> list[str]:
    """Returns a text's stems. In a script without spaces, it returns the short runs of characters."""
    return [term for term in _terms_and_gaps(text, language) if term != GAP]


def terms_and_pairs(text: str, language: str, is_wanted: Callable[[str], bool]) -> set[str]:
    """Returns a text's wanted terms, and each two of them that stand together, as the words of a name do."""
    found = _terms_and_gaps(text, language)
    wanted = set(filter(is_wanted, set(found) - {GAP}))
    spaced = {term for term in wanted if term.isascii() or not UNSPACED_RUN.match(term)}
    pairs = {f"{one} {other}" for one, other in pairwise(found) if one in spaced and other in spaced}
    return wanted | pairs


def _terms_and_gaps(text: str, language: str) -> list[str]:
    dates, long_dates = _date_names(language)
    if long_dates:
        text = long_dates.sub(f" {GAP}", text)
    stems = other_stems(language)
    parts = [text] if text.isascii() else UNSPACED_RUN.split(text)
    found = []
    for place, part in enumerate(parts):
        if place % 2:  # The split puts each unspaced run between two other parts.
            found += _short_runs(part.split())
        else:
            roots = [stems[word] or word for word in part.split()]
            found += [GAP if root in dates or root.isdigit() else root for root in roots]
    return found


def _short_runs(characters: list[str]) -> list[str]:
    """Returns each two ideographs that stand together, and each three other characters, which say less each."""
    following = [*characters[2:], ""]
    return [
        one + two if min(one, two) >= FIRST_IDEOGRAPH else one + two + three
        for one, two, three in zip(characters, characters[1:], following, strict=False)
    ]


@lru_cache(maxsize=256)
def _date_names(language: str) -> tuple[set[str], re.Pattern[str] | None]:
    """Returns the stems of the one-word names of months and weekdays, and a pattern for any longer names.

    The English names count in every language, because many platforms print dates in English.
    """
    names = [words(name) for name in {*_listed_names("en"), *_listed_names(language)}]
    stems = other_stems(language)
    short = {stems[name[0]] or name[0] for name in names if len(name) == 1}
    longest_first = sorted((" ".join(name) for name in names if len(name) > 1), key=len, reverse=True)
    if not longest_first:
        return short, None
    return short, re.compile(f" (?:{'|'.join(map(re.escape, longest_first))})(?= )")


def _listed_names(language: str) -> list[str]:
    """Reads dateparser's word list for a language by its path, because importing that package takes much memory."""
    package = find_spec("dateparser")
    if package is None or package.origin is None or not language.isalpha():
        return []
    path = Path(package.origin).parent / "data" / "date_translation_data" / f"{language}.py"
    if not path.exists():
        return []
    listed = runpy.run_path(str(path))["info"]
    return [name for meaning in (*MONTHS, *WEEKDAYS) for name in listed.get(meaning, ())]
