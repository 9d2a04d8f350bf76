"""The words in dates: time zones, and months and weekdays in every language."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib import import_module

import regex

# Hours east of UTC. A shared abbreviation has the meaning of RFC 822, or else its commonest: IST is India's.
_ZONES = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt cot", -4: "edt", -3.5: "nst",
    -3: "adt brt art", -2.5: "ndt", -2: "brst", 0: "z ut utc gmt wet", 1: "bst cet met mez west wat",
    2: "cest mest mesz eet sast cat", 3: "eest msk eat idt trt", 3.5: "irst", 4: "msd", 5: "pkt mvt", 5.5: "ist slst",
    5.75: "npt", 7: "ict wib", 8: "sgt hkt awst myt pht wita", 9: "jst kst wit", 9.5: "acst", 10: "aest",
    10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
ZONES = {name: hours for hours, names in _ZONES.items() for name in names.split()}

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_FILLERS = "t st nd rd th at on of de del er à às a las um uhr kl klo h o om ore alle г года р в den 年 月 日 년 월 일"
_WORD = regex.compile(r"[\p{L}\p{M}]+")

# A word's meanings: "3" for March, "weekday", "am", "pm", or "" for a filler.
Vocabulary = dict[str, set[str]]


def words_in(text: str) -> list[str]:
    """In lower case, and without the accents and joiners that writers leave out."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f\u200c\u200d]", "", unicodedata.normalize("NFD", text))
    return _WORD.findall(text.lower())


def vocabularies(words: list[str]) -> list[Vocabulary]:
    """Those of the languages that know every one of the words."""
    if all(word in _english() for word in words):
        return [_english()]
    return [known for known in _every_language() if all(word in known or word in _english() for word in words)]


def meanings(word: str, vocabulary: Vocabulary) -> set[str]:
    return vocabulary.get(word) or _english()[word]


@cache
def _english() -> Vocabulary:
    known = {word: {""} for word in words_in(_FILLERS)} | {"am": {"am"}, "pm": {"pm"}}
    for number, name in enumerate(_MONTHS.split(), 1):
        known |= {name[:length]: {str(number)} for length in (3, 4, None)}
    for name in _WEEKDAYS.split():
        known |= {name[:length]: {"weekday"} for length in (3, 4, 5, None)}
    return known


@cache
def _every_language() -> list[Vocabulary]:
    """dateparser's word lists. Its parser reads the clock, fills gaps by guessing, and can take a second to refuse."""
    senses = {name: str(number) for number, name in enumerate(_MONTHS.split(), 1)}
    senses |= dict.fromkeys(_WEEKDAYS.split(), "weekday") | {"am": "am", "pm": "pm", "skip": ""}
    languages = []
    for code in import_module("dateparser.data.languages_info").language_order:
        info = import_module(f"dateparser.data.date_translation_data.{code}").info
        known: Vocabulary = defaultdict(set)
        for names in (info, *info.get("locale_specific", {}).values()):
            for key, sense in senses.items():
                for name in names.get(key, ()):
                    words = words_in(name)
                    # "10月" is a numbered month, and the words of "thứ hai" mean nothing apart.
                    is_whole = len(words) == 1 and not re.search(r"\d", name)
                    for word in words:
                        known[word].add(sense if is_whole or (sense == "weekday" and len(word) > 1) else "")
        languages.append(dict(known))
    return languages
