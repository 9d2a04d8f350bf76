"""Dates as sites write them. Every word and number must be accounted for, or there is no date."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from aggregator.feeds.dates.names import MONTHS, Sense, senses, words_in
from aggregator.feeds.dates.zones import take_zone
from aggregator.feeds.html.tokens import unescape

_LONGEST = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BUDDHIST_ERA = 543

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|\Z)|(?:19|20)\d{6}(?:T|\Z)")
_RFC_822 = re.compile(r"[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} (?:19|20)\d\d \d\d:\d\d:\d\d (?:GMT|[+-][01]\d[0-5]\d)")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_TIME = re.compile(
    r"(?<![\d+])(?<!\d-\d\d-\d\d-)(\d{1,2})(?::|\s?[h時时시]\s?)(\d\d?)(?:(?::|[分분]\s?)(\d\d?)(?:[.,:]\d+)?)?[分분秒초]?(?!\d)"
    r"|(?<=[\st])(\d{1,2})\.(\d\d)(?:\.(\d\d))?(?![\d.])|(?<=\s)(\d{1,2})(?=\s?[ap]m\b)"
)
_ZONE_ALONE = re.compile(r"\s?(?:\s[+-]\d{4}|[+-]\d\d:\d\d|\b(?:gmt|utc?)|(?<=\d)z)\Z")
_NUMBERED_MONTH = re.compile(r"(?<!\d)(1[0-2]|0?[1-9])\s?[月월]|\bth(?:áng|g)?\s?(1[0-2]|0?[1-9])\b")
_DOTTED = re.compile(r"\d\.\s?\d+\.")


def read_date(raw: str, languages: Sequence[str] = ()) -> datetime | None:
    """In UTC, which a date with no zone is taken to be in. None if unreadable, ambiguous, partial or a placeholder.

    The writer's `languages` settle what a shared name of a zone means.
    """
    written = unescape(raw).strip()
    if not written or len(written) > _LONGEST:
        return None
    try:
        moment = _machine_written(written) or _spelt_out(written, languages)
        moment = moment and moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    if not moment or not 1904 < moment.year < 9999 or abs(moment - _EPOCH) <= timedelta(days=1):
        return None
    return moment


def is_a_day(written: str) -> bool:
    """Whether a readable date has no time, or only the midnight that generators put in its place."""
    time = _TIME.search(_ZONE_ALONE.sub("", written.lower().strip()))
    return not any(int(part) for part in time.groups() if part) if time else not _TIMESTAMP.fullmatch(written)


def _machine_written(written: str) -> datetime | None:
    if stamp := _TIMESTAMP.fullmatch(written):
        return _EPOCH + timedelta(seconds=int(stamp[1]))
    if _RFC_822.fullmatch(written):
        with suppress(ValueError):
            return parsedate_to_datetime(written)
    if _ISO.match(written):
        with suppress(ValueError):
            return datetime.fromisoformat(written)
    return None


def _spelt_out(written: str, languages: Sequence[str]) -> datetime | None:
    text = re.sub(r"\b([ap])\.\s?m\b\.?", r"\1m", written.lower().replace("−", "-"))
    text = _NUMBERED_MONTH.sub(lambda month: f" {MONTHS.split()[int(month[1] or month[2]) - 1]} ", text)
    if time := _TIME.search(text):
        hour, minute, second = [*(int(part) for part in time.groups() if part), 0, 0][:3]
        zone, rest = take_zone(text[time.end() :], languages)
        text = f"{text[: time.start()]} {rest}"
    else:
        hour = minute = second = 0
        written_zone = _ZONE_ALONE.search(text)
        zone, _ = take_zone(written_zone[0] if written_zone else "")
        text = _ZONE_ALONE.sub("", text)
    if hour > 24 or minute > 59 or second > 60:
        return None

    readings = {
        (day + timedelta(hours=_of_24(hour, sense.half)), day.weekday() == sense.weekday)
        for sense in senses(words_in(text))
        for day in _days(text, sense)
    }
    # A weekday settles a doubt, but is wrong too often to cause one.
    moments = {moment for moment, agrees in readings if agrees} or {moment for moment, _ in readings}
    return moments.pop().replace(minute=minute, second=min(second, 59), tzinfo=zone) if len(moments) == 1 else None


def _of_24(hour: int, half: str) -> int:
    if not half or hour > 12:
        return hour
    return hour % 12 + (12 if half == "pm" else 0)


def _days(text: str, sense: Sense) -> Iterator[datetime]:
    """Each day that the numbers can mean."""
    numbers = re.findall(r"\d+", text)
    month = sense.month
    match [(len(number), int(number)) for number in numbers]:
        case [(4, year), (1 | 2, day)] | [(1 | 2, day), (4, year)] if month:
            orders = [(year, month, day)]
        case [(1 | 2, day), (2, year)] if month:
            orders = [(year + (2000 if year < 69 else 1900), month, day)]
        case [(4, year), (_, first), (_, second)] if not month:
            orders = [(year, first, second)]
        case [(_, first), (_, second), (4, year)] if not month:
            # Wherever dates are written with dots, the day comes first.
            is_day_first = _DOTTED.search(text) and second <= 12
            orders = [(year, second, first)] + ([] if is_day_first else [(year, first, second)])
        case _:
            orders = []
    era = _BUDDHIST_ERA if re.search("[\u0e00-\u0e7f]", text) else 0
    for year, month, day in orders:
        with suppress(ValueError):
            yield datetime(year - era if year > 2400 else year, month, day, tzinfo=UTC)
