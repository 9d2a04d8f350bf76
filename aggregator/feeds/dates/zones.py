"""Parses the time zone that is written after a time."""

import re
from collections.abc import Sequence
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

_MAX_OFFSET = timedelta(hours=14)

# The keys are hours east of UTC. An abbreviation that several zones share has its meaning in RFC 822, or else its
# commonest one: IST is India's.
_ABBREVIATIONS_BY_HOURS = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt cot", -4: "edt", -3.5: "nst",
    -3: "adt brt art", -2.5: "ndt", -2: "brst", 0: "z ut utc gmt wet 0000", 1: "bst cet met mez west wat",
    2: "cest mest mesz eet sast cat", 3: "eest msk eat idt trt", 3.5: "irst", 4: "msd", 5: "pkt mvt", 5.5: "ist slst",
    5.75: "npt", 7: "ict wib", 8: "sgt hkt awst myt pht wita", 9: "jst kst wit", 9.5: "acst", 10: "aest",
    10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
_HOURS_BY_ABBREVIATION = {name: hours for hours, names in _ABBREVIATIONS_BY_HOURS.items() for name in names.split()}
# To the writers of these languages, a shared abbreviation means another zone.
_HOURS_IN_LANGUAGE = {("zh", "cst"): 8, ("he", "ist"): 2, ("ga", "ist"): 1, ("bn", "bst"): 6, ("tl", "pst"): 8}
# These abbreviations mean another offset in summer.
_SEASONAL_ZONES = {
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
}

# Captures the sign, the hours and any minutes of "+0530", "-5" or "+05:30:00".
_OFFSET = re.compile(r"([+-])(\d\d?):?([0-5]\d)?(?::00)?(?![\d:/-])")
# An abbreviation may follow a digit directly, but not a letter.
_ABBREVIATION = re.compile(rf"(?<![^\W\d])(?:{'|'.join([*_HOURS_BY_ABBREVIATION, *_SEASONAL_ZONES])})\b")
# Captures the first two initials of a name such as "eastern standard time".
_FULL_NAME = re.compile(r"\b(?=(.))(?:eastern|central|mountain|pacific|india) (?=(.))(?:standard|daylight) time")
_IANA_NAME = re.compile(r"\b(?:[a-z]{4,}|etc|us)(?:/[a-z_]+){1,2}")  # Examples are "asia/colombo" and "us/eastern".
_ACRONYM_IN_IANA_NAME = re.compile("^Us/|/(?:Utc|Gmt)$")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def extract_zone(text: str, languages: Sequence[str] = ()) -> tuple[tzinfo, str]:
    """Returns the zone in some lower-case text, or UTC if there is none, and the text without that zone.

    Raises ValueError for an impossible zone.
    """
    if offset := _OFFSET.search(text):
        rest = text.replace(offset[0], " ")
        # An offset outranks any name that is written beside it, as in "+0530 (ist)".
        for name_pattern in (_IN_BRACKETS, _IANA_NAME, _ABBREVIATION):
            rest = name_pattern.sub(" ", rest)
        return _zone_at_offset(offset), rest
    text = _FULL_NAME.sub(r"\1\2t", text)
    if name := _IANA_NAME.search(text) or _ABBREVIATION.search(text):
        return _zone_named(name[0], languages), text.replace(name[0], " ")
    return UTC, text


def _zone_at_offset(offset: re.Match[str]) -> tzinfo:
    sign, hours, minutes = offset.groups("0")
    distance = timedelta(hours=int(hours), minutes=int(minutes))
    if distance > _MAX_OFFSET:
        raise ValueError(offset[0])
    return timezone(-distance if sign == "-" else distance)


def _zone_named(name: str, languages: Sequence[str]) -> tzinfo:
    for language in languages:
        if (language, name) in _HOURS_IN_LANGUAGE:
            return timezone(timedelta(hours=_HOURS_IN_LANGUAGE[language, name]))
    if name in _HOURS_BY_ABBREVIATION:
        return timezone(timedelta(hours=_HOURS_BY_ABBREVIATION[name]))
    if name in _SEASONAL_ZONES:
        key = _SEASONAL_ZONES[name]
    else:
        key = _ACRONYM_IN_IANA_NAME.sub(lambda acronym: acronym[0].upper(), name.title())
    try:
        return ZoneInfo(key)
    except (KeyError, OSError):
        raise ValueError(name) from None
