"""Parses dates as sites write them. Every word and number must be accounted for, or there is no date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from aggregator.feeds.dates.names import MONTHS, interpretations, words_in
from aggregator.feeds.dates.zones import extract_zone
from aggregator.feeds.html.tokens import unescape

_MAX_DATE_LENGTH = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A year outside this range, like a day next to the epoch, is some system's placeholder for "no date".
_MIN_YEAR = 1905
_MAX_YEAR = 9998
_FIRST_TWO_DIGIT_YEAR_OF_1900S = 69
_BUDDHIST_YEAR_OFFSET = 543
_MIN_BUDDHIST_YEAR = 2401

_ISO_8601 = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|\Z)|(?:19|20)\d{6}(?:T|\Z)")  # It starts "2024-03-01" or "20240301".
# Matches exactly the form "Fri, 01 Mar 2024 09:30:00 +0530".
_RFC_822 = re.compile(r"[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} (?:19|20)\d\d \d\d:\d\d:\d\d (?:GMT|[+-][01]\d[0-5]\d)")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")  # The seconds are captured, and any milliseconds dropped.
# Whichever form matches, the groups that took part hold the hour, then any minute, then any second.
_TIME_OF_DAY = re.compile(
    r"""
    # The first form is "9:30", "09:30:15.250", "9h30" or "9時30分15秒", but not a zone's offset such as "+05:30".
    (?<![\d+]) (?<!\d-\d\d-\d\d-)
    (\d{1,2}) (?::|\s?[h時时시]\s?) (\d\d?) (?:(?::|[分분]\s?) (\d\d?) (?:[.,:]\d+)?)? [分분秒초]? (?!\d)
    # The second is "9.30" or "9.30.15", after a space or a "t".
    | (?<=[\st]) (\d{1,2}) \. (\d\d) (?:\.(\d\d))? (?![\d.])
    # The third is an hour alone, as in "9 pm".
    | (?<=\s) (\d{1,2}) (?=\s?[ap]m\b)
    """,
    re.VERBOSE,
)
# Matches " +0530", "+05:30", "gmt", "utc" or "z" at the end of a date.
_TRAILING_ZONE = re.compile(r"\s?(?:\s[+-]\d{4}|[+-]\d\d:\d\d|\b(?:gmt|utc?)|(?<=\d)z)\Z")
# Chinese, Japanese, Korean and Vietnamese number their months: "3月", "3월", "tháng 3".
_NUMBERED_MONTH = re.compile(r"(?<!\d)(1[0-2]|0?[1-9])\s?[月월]|\bth(?:áng|g)?\s?(1[0-2]|0?[1-9])\b")
_DOTTED_AM_OR_PM = re.compile(r"\b([ap])\.\s?m\b\.?")
_DOTTED_DATE = re.compile(r"\d\.\s?\d+\.")
_THAI_LETTER = re.compile("[\u0e00-\u0e7f]")


def read_date(raw: str, languages: Sequence[str] = ()) -> datetime | None:
    """Returns a date in UTC, or None if the text is unreadable, ambiguous, partial or a placeholder.

    A date with no zone is taken to be in UTC. The writer's `languages` decide what an abbreviation means when several
    zones share it.
    """
    written = unescape(raw).strip()
    if not written or len(written) > _MAX_DATE_LENGTH:
        return None
    try:
        moment = _parse_standard_format(written) or _parse_free_form(written, languages)
        if not moment:
            return None
        moment = moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    is_placeholder = not _MIN_YEAR <= moment.year <= _MAX_YEAR or abs(moment - _EPOCH) <= timedelta(days=1)
    return None if is_placeholder else moment


def has_no_time_of_day(written: str) -> bool:
    """Returns whether a readable date has no time, or only the midnight that generators put in its place."""
    time = _TIME_OF_DAY.search(_TRAILING_ZONE.sub("", written.lower().strip()))
    if time:
        return _hour_minute_second(time) == (0, 0, 0)
    return not _UNIX_TIME.fullmatch(written)


def _parse_standard_format(written: str) -> datetime | None:
    if unix_time := _UNIX_TIME.fullmatch(written):
        return _EPOCH + timedelta(seconds=int(unix_time[1]))
    if _RFC_822.fullmatch(written):
        with suppress(ValueError):
            return parsedate_to_datetime(written)
    if _ISO_8601.match(written):
        with suppress(ValueError):
            return datetime.fromisoformat(written)
    return None


def _parse_free_form(written: str, languages: Sequence[str]) -> datetime | None:
    """Takes the time and the zone out of the text, and accepts what is left only if it can mean exactly one day."""
    text = written.lower().replace("−", "-")
    text = _DOTTED_AM_OR_PM.sub(r"\1m", text)
    text = _NUMBERED_MONTH.sub(_english_month, text)
    if time := _TIME_OF_DAY.search(text):
        hour, minute, second = _hour_minute_second(time)
        zone, after_time = extract_zone(text[time.end() :], languages)
        text = f"{text[: time.start()]} {after_time}"
    else:
        hour = minute = second = 0
        written_zone = _TRAILING_ZONE.search(text)
        zone, _ = extract_zone(written_zone[0] if written_zone else "")
        text = _TRAILING_ZONE.sub("", text)
    if hour > 24 or minute > 59 or second > 60:
        return None

    candidates = set()
    on_stated_weekday = set()
    for interpretation in interpretations(words_in(text)):
        for day in _possible_days(text, interpretation.month):
            moment = day + timedelta(hours=_hour_of_24(hour, interpretation.am_or_pm))
            candidates.add(moment)
            if day.weekday() == interpretation.weekday:
                on_stated_weekday.add(moment)
    # A weekday may choose between candidates, but is wrong too often to rule out the only one.
    if on_stated_weekday:
        candidates = on_stated_weekday
    if len(candidates) != 1:
        return None
    return candidates.pop().replace(minute=minute, second=min(second, 59), tzinfo=zone)


def _english_month(numbered_month: re.Match[str]) -> str:
    number = int(numbered_month[1] or numbered_month[2])
    return f" {MONTHS[number - 1]} "


def _hour_minute_second(time: re.Match[str]) -> tuple[int, int, int]:
    numbers = [int(group) for group in time.groups() if group]
    hour, minute, second = [*numbers, 0, 0][:3]
    return hour, minute, second


def _hour_of_24(hour: int, am_or_pm: str) -> int:
    if not am_or_pm or hour > 12:
        return hour
    if am_or_pm == "pm":
        return hour % 12 + 12
    return hour % 12


def _possible_days(text: str, named_month: int | None) -> Iterator[datetime]:
    for year, month, day in _possible_orders(text, named_month):
        if year >= _MIN_BUDDHIST_YEAR and _THAI_LETTER.search(text):
            year -= _BUDDHIST_YEAR_OFFSET
        with suppress(ValueError):
            yield datetime(year, month, day, tzinfo=UTC)


def _possible_orders(text: str, named_month: int | None) -> list[tuple[int, int, int]]:
    """Returns each (year, month, day) that the numbers in a text can mean."""
    # Each number is matched as a pair: how many digits it has, and its value.
    match [(len(number), int(number)) for number in re.findall(r"\d+", text)]:
        case [(4, year), (1 | 2, day)] | [(1 | 2, day), (4, year)] if named_month:
            return [(year, named_month, day)]
        case [(1 | 2, day), (2, year)] if named_month:
            century = 1900 if year >= _FIRST_TWO_DIGIT_YEAR_OF_1900S else 2000
            return [(century + year, named_month, day)]
        case [(4, year), (_, month), (_, day)] if not named_month:
            return [(year, month, day)]
        case [(_, first), (_, second), (4, year)] if not named_month:
            # Wherever dates are written with dots, the day comes first.
            if _DOTTED_DATE.search(text) and second <= 12:
                return [(year, second, first)]
            return [(year, second, first), (year, first, second)]
    return []
