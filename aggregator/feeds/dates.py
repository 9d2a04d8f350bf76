"""Dates as sites write them. Every word and number must be accounted for, or there is no date."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from aggregator.feeds.date_words import ZONES, Vocabulary, meanings, vocabularies, words_in

_LONGEST = 100
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BUDDHIST_ERA = 543

_ISO = re.compile(r"\d{4}-\d\d-\d\d|(?:19|20)\d{6}(?:T|\Z)")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3}|\.\d+)?")
_TIME = re.compile(
    r"(?<![\d+])(\d{1,2})(?::|\s?[h時时시]\s?)(\d\d?)(?:(?::|[分분]\s?)(\d\d?)(?:[.,:]\d+)?)?[分분秒초]?(?!\d)"
    r"|(?<=[\st])(\d{1,2})\.(\d\d)(?:\.(\d\d))?(?![\d.])|(?<=\s)(\d{1,2})(?=\s?[ap]m\b)"
)
_OFFSET = re.compile(r"(?<![a-su-y]{2}[^tc\s\d])([+-])\s?(\d\d?):?(\d\d)?(?::00)?(?![\w:/-])")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_REGION = re.compile(r"\b[a-z]+/[a-z_]+")


def read_date(raw: str) -> datetime | None:
    """In UTC, which a date with no zone is taken to be in. None if unreadable, ambiguous, partial or a placeholder."""
    written = raw.strip()
    if not written or len(written) > _LONGEST:
        return None
    try:
        moment = _machine_written(written) or _spelt_out(written)
        moment = moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    if not moment or not 1904 < moment.year < 9999 or abs(moment - _EPOCH) <= timedelta(days=1):
        return None
    return moment


def _machine_written(written: str) -> datetime | None:
    if stamp := _TIMESTAMP.fullmatch(written):
        return _EPOCH + timedelta(seconds=int(stamp[1]))
    if _ISO.match(written) and written[10:11] not in ("+", "-"):
        with suppress(ValueError):
            return datetime.fromisoformat(written)
    return None


def _spelt_out(written: str) -> datetime | None:
    text = re.sub(r"\b([ap])\.\s?m\b\.?", r"\1m", written.lower().replace("−", "-"))
    hour = minute = second = 0
    offset = None
    if time := _TIME.search(text):
        hour, minute, second = [*(int(part) for part in time.groups() if part), 0, 0][:3]
        text, after = text[: time.start()], text[time.end() :]
        if shift := _OFFSET.search(after):
            offset = int(shift[1] + "1") * timedelta(hours=int(shift[2]), minutes=int(shift[3] or 0))
            after = _REGION.sub("", _ASIDE.sub("", after.replace(shift[0], " ", 1)))
        text += " " + after
    elif shift := re.search(r"\s[+-]0000\Z", text):
        text = text[: shift.start()]

    words = words_in(text)
    if zones := [word for word in words[1:] or words if word in ZONES] or [w for w in words[:1] if w in ZONES]:
        offset = timedelta(hours=ZONES[zones[-1]]) if offset is None else offset
        words = [word for word in words if word not in zones]
    if offset and abs(offset) > timedelta(hours=14):
        return None

    readings = {_reading(text, words, vocabulary, hour) for vocabulary in vocabularies(words)} - {None}
    if len(readings) != 1 or not (midnight := readings.pop()):
        return None
    return midnight.replace(minute=minute, second=59 if second == 60 else second) - (offset or timedelta())


def _reading(text: str, words: list[str], vocabulary: Vocabulary, hour: int) -> datetime | None:
    """The day and hour, if the words are in this language."""
    senses = [meanings(word, vocabulary) for word in words]
    months = [sense for sense in senses if any(map(str.isdigit, sense))]
    # In "mar, 17 gen 2023" the first word could be March, but is Tuesday.
    if len(months) == 2 and "weekday" in months[0]:
        del months[0]
    named = {int(meaning) for sense in months for meaning in sense if meaning.isdigit()}
    if len(named) > 1 or hour > 24:
        return None
    day = _day(
        re.findall(r"\d+", text), named.pop() if named else None, is_dotted=bool(re.search(r"\d\.\s?\d+\.", text))
    )
    if not day:
        return None
    if day.year > 2400 and re.search("[\u0e00-\u0e7f]", text):
        day = day.replace(year=day.year - _BUDDHIST_ERA)
    if {"pm"} in senses and 0 < hour < 12:
        hour += 12
    elif {"am"} in senses and hour == 12:
        hour = 0
    return datetime(day.year, day.month, day.day, tzinfo=UTC) + timedelta(hours=hour)


def _day(numbers: list[str], month: int | None, *, is_dotted: bool) -> date | None:
    """The one day that the numbers can mean. Dots put the day first, wherever they are used."""
    lengths = [len(number) for number in numbers]
    values = [int(number) for number in numbers]
    match values:
        case [year, day] if month and lengths[0] == 4:
            pass
        case [day, year] if month and lengths[1] == 4:
            pass
        case [day, year] if month and lengths[1] == 2:
            year += 2000 if year < 69 else 1900
        case [year, number, day] if not month and lengths[0] == 4:
            month = number
        case [first, second, year] if not month and lengths[2] == 4:
            if first != second and max(first, second) <= 12 and not is_dotted:
                return None
            day, month = (second, first) if second > 12 else (first, second)
        case _:
            return None
    try:
        return date(year, month, day)
    except ValueError:
        return None
