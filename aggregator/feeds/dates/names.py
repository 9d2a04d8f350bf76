"""The names of months and weekdays, in every language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

import regex

MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FILLERS = "t st nd rd th at on of de del le er à às a las um uhr kl klo h o om ore alle г года р в den 年 月 日 년 일"
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_INNER_DOT = re.compile("(?<=[\u0900-\u0eff])[.](?=[\u0900-\u0eff])")  # as in ප.ව. and พ.ย.
_LONGEST_NAME = 3  # words

# Each name's meanings, such as ("month", 3), ("weekday", 0) or ("pm", 0). A filler has none.
Meanings = set[tuple[str, int]]
Vocabulary = dict[tuple[str, ...], Meanings]

_MEANINGS = {
    **{name: ("month", number) for number, name in enumerate(MONTHS.split(), 1)},
    **{name: ("weekday", number) for number, name in enumerate(_WEEKDAYS.split())},
    "am": ("am", 0),
    "pm": ("pm", 0),
}


class Sense(NamedTuple):
    """What a date's words say in one language."""

    month: int | None
    weekday: int | None
    half: str  # "am", "pm" or ""


def words_in(text: str) -> tuple[str, ...]:
    """In lower case, and without the accents and joiners that writers leave out."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f\u200c\u200d]", "", unicodedata.normalize("NFD", text))
        text = _INNER_DOT.sub("", text)
    return tuple(_WORD.findall(text.lower()))


@lru_cache(maxsize=1024)
def senses(words: tuple[str, ...]) -> frozenset[Sense]:
    """The readings in English, or else in each language that knows all the words."""
    if english := _sense(words, {}):
        return frozenset({english})
    foreign = next((word for word in words if (word,) not in _english()), words[0])
    return frozenset(filter(None, (_sense(words, known) for known in _languages_by_word().get(foreign, ()))))


def _sense(words: tuple[str, ...], known: Vocabulary) -> Sense | None:
    names: list[Meanings] = []
    while words:
        name = next((words[:size] for size in range(_LONGEST_NAME, 0, -1) if words[:size] in known), words[:1])
        if name not in known and name not in _english():
            return None
        names.append(known.get(name) or _english().get(name, set()))
        words = words[len(name) :]
    months = [name for name in names if "month" in dict(name)]
    # In "mar, 17 gen 2023" the first word could be March, but is Tuesday.
    if len(months) == 2 and "weekday" in dict(months[0]):
        del months[0]
    numbers = {number for name in months for kind, number in name if kind == "month"}
    others = dict(meaning for name in names if not any(name is month for month in months) for meaning in sorted(name))
    if len(numbers) > 1:
        return None
    halves = {"am", "pm"} & others.keys()
    return Sense(min(numbers, default=None), others.get("weekday"), halves.pop() if len(halves) == 1 else "")


@cache
def _english() -> Vocabulary:
    fillers: Vocabulary = {(word,): set() for word in words_in(_FILLERS)}
    return fillers | {(name[:size],): {meaning} for name, meaning in _MEANINGS.items() for size in (3, 4, 5, None)}


@cache
def _languages_by_word() -> dict[str, list[Vocabulary]]:
    """dateparser's word lists. Its parser reads the clock, fills gaps by guessing, and can take a second to refuse."""
    languages = defaultdict(list)
    for code in import_module("dateparser.data.languages_info").language_order:
        info = import_module(f"dateparser.data.date_translation_data.{code}").info
        known: Vocabulary = {words_in(filler): set() for filler in info.get("skip", ())}
        for locale in (info, *info.get("locale_specific", {}).values()):
            for key, meaning in _MEANINGS.items():
                for name in locale.get(key, ()):
                    if not re.search(r"\d", name):
                        known.setdefault(words_in(name), set()).add(meaning)
        known.pop((), None)
        for word in {word for name in known for word in name}:
            languages[word].append(known)
    return dict(languages)
