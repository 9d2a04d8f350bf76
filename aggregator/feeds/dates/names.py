"""Interprets the words in a date, such as the names of months and weekdays, in every language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

import regex

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# These words may stand in a date of any language, and mean nothing.
_FILLERS = "t st nd rd th at on of de del le er à às a las um uhr kl klo h o om ore alle г года р в den 年 月 日 년 일"
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_ACCENT_OR_JOINER = re.compile("[\u0300-\u036f\u200c\u200d]")
_DOT_INSIDE_WORD = re.compile("(?<=[\u0900-\u0eff])[.](?=[\u0900-\u0eff])")  # Examples are ප.ව. and พ.ย.
_MAX_WORDS_IN_NAME = 3

# A name has meanings such as ("month", 3), ("weekday", 0) or ("pm", 0). A filler has none.
Meanings = set[tuple[str, int]]
# A vocabulary holds the meanings of one language's names. Each name is a tuple of words.
Vocabulary = dict[tuple[str, ...], Meanings]

_MEANING_BY_ENGLISH_NAME = {
    **{name: ("month", number) for number, name in enumerate(MONTHS, 1)},
    **{name: ("weekday", number) for number, name in enumerate(WEEKDAYS)},
    "am": ("am", 0),
    "pm": ("pm", 0),
}


class Interpretation(NamedTuple):
    """Holds what a date's words say when they are read in one language."""

    month: int | None
    weekday: int | None
    am_or_pm: str  # This is empty if the words say neither.


def words_in(text: str) -> tuple[str, ...]:
    """Returns a text's words in lower case, without the accents and joiners that writers often leave out."""
    if not text.isascii():
        text = _ACCENT_OR_JOINER.sub("", unicodedata.normalize("NFD", text))
        text = _DOT_INSIDE_WORD.sub("", text)
    return tuple(_WORD.findall(text.lower()))


@lru_cache(maxsize=1024)
def interpretations(words: tuple[str, ...]) -> frozenset[Interpretation]:
    """Returns what the words mean in English, or failing that, in each language that knows them all."""
    if in_english := _interpret(words, {}):
        return frozenset({in_english})
    foreign_word = next((word for word in words if (word,) not in _english_vocabulary()), words[0])
    found = set()
    for vocabulary in _vocabularies_by_word().get(foreign_word, ()):
        if interpretation := _interpret(words, vocabulary):
            found.add(interpretation)
    return frozenset(found)


def _interpret(words: tuple[str, ...], vocabulary: Vocabulary) -> Interpretation | None:
    """Returns None if a word is in neither this vocabulary nor English, or if the words name two months."""
    names = _look_up(words, vocabulary)
    if names is None:
        return None
    month_names = [meanings for meanings in names if "month" in dict(meanings)]
    # In "mar, 17 gen 2023" the first word could be March, but is Tuesday.
    if len(month_names) == 2 and "weekday" in dict(month_names[0]):
        del month_names[0]

    months: set[int] = set()
    other_meanings: dict[str, int] = {}
    for meanings in names:
        if any(meanings is month_name for month_name in month_names):
            months.update(number for kind, number in meanings if kind == "month")
        else:
            other_meanings.update(sorted(meanings))
    if len(months) > 1:
        return None
    halves_of_day = {"am", "pm"} & other_meanings.keys()
    am_or_pm = halves_of_day.pop() if len(halves_of_day) == 1 else ""
    return Interpretation(min(months, default=None), other_meanings.get("weekday"), am_or_pm)


def _look_up(words: tuple[str, ...], vocabulary: Vocabulary) -> list[Meanings] | None:
    """Groups the words into names, longest first, and returns each name's meanings. Returns None if one is unknown."""
    english = _english_vocabulary()
    names = []
    while words:
        prefixes = (words[:size] for size in range(_MAX_WORDS_IN_NAME, 0, -1))
        name = next((prefix for prefix in prefixes if prefix in vocabulary), words[:1])
        if name not in vocabulary and name not in english:
            return None
        names.append(vocabulary.get(name) or english.get(name, set()))
        words = words[len(name) :]
    return names


@cache
def _english_vocabulary() -> Vocabulary:
    vocabulary: Vocabulary = {(word,): set() for word in words_in(_FILLERS)}
    for name, meaning in _MEANING_BY_ENGLISH_NAME.items():
        for spelling in (name[:3], name[:4], name[:5], name):
            vocabulary[(spelling,)] = {meaning}
    return vocabulary


@cache
def _vocabularies_by_word() -> dict[str, list[Vocabulary]]:
    """Indexes dateparser's word lists by word.

    Its parser is not used, because that reads the clock, fills gaps by guessing, and can take a second to refuse.
    """
    by_word = defaultdict(list)
    for code in import_module("dateparser.data.languages_info").language_order:
        vocabulary = _vocabulary_from(import_module(f"dateparser.data.date_translation_data.{code}").info)
        for word in {word for name in vocabulary for word in name}:
            by_word[word].append(vocabulary)
    return dict(by_word)


def _vocabulary_from(language: dict[str, Any]) -> Vocabulary:
    vocabulary: Vocabulary = {words_in(filler): set() for filler in language.get("skip", ())}
    for locale in (language, *language.get("locale_specific", {}).values()):
        for english_name, meaning in _MEANING_BY_ENGLISH_NAME.items():
            for name in locale.get(english_name, ()):
                if not re.search(r"\d", name):
                    vocabulary.setdefault(words_in(name), set()).add(meaning)
    vocabulary.pop((), None)  # Some fillers are punctuation, which has no words.
    return vocabulary
