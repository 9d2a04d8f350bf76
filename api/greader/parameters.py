"""Reads what apps send. Unlike the REST API, this one ignores what it does not know, since every app sends extras."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from urllib.parse import parse_qs

from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict

from aggregator.core.parameters import MAX_ID
from aggregator.queries.listings.keyset import EPOCH, MICROSECOND

LONG_ID_PREFIX = "tag:google.com,2005:reader/item/"
HEXADECIMAL_ID = re.compile(rf"{re.escape(LONG_ID_PREFIX)}([0-9a-fA-F]{{1,16}})|([0-9a-fA-F]{{16}})")
WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")
MAX_SECONDS = 10**11  # This is in the year 5138. A larger number must be in a smaller unit.
TIME_UNITS = (timedelta(seconds=1), timedelta(milliseconds=1), MICROSECOND)


def read_parameters(request: HttpRequest) -> MultiValueDict[str, str]:
    """Returns the parameters of the query and of the body. Where both have a name, the body's values are taken.

    Django's own parser stops at 1,000 fields, and apps send more ids than that.
    """
    in_query = request.META.get("QUERY_STRING", "").encode("latin-1")
    return MultiValueDict(parse_qs(in_query.decode(errors="replace")) | parse_qs(request.body.decode(errors="replace")))


def whole_number(text: str | None) -> int | None:
    return int(text) if text and WHOLE_NUMBER.fullmatch(text) else None


def earliest(text: str | None) -> datetime | None:
    """Reads a time since 1970, which apps give in seconds, milliseconds or microseconds. They send 0 for none."""
    count = whole_number(text)
    for unit in TIME_UNITS:
        if count and count * unit.total_seconds() < MAX_SECONDS:
            return EPOCH + count * unit
    return None


def latest(text: str | None) -> datetime | None:
    """Reads a time in the same way. A whole second lasts to its end, since apps round the times of their posts down."""
    moment = earliest(text)
    if moment and not moment.microsecond:
        return moment.replace(microsecond=999_999)
    return moment


def post_ids(given: Iterable[str]) -> list[int]:
    """Reads ids in any of their forms, and skips what is no id, since an app would send a refused batch for ever."""
    ids = (_post_id(text.strip()) for text in given)
    return list(dict.fromkeys(post_id for post_id in ids if post_id and post_id <= MAX_ID))


def _post_id(text: str) -> int | None:
    """Takes sixteen digits as hexadecimal even if they have no letter, because no decimal id is so long."""
    if match := HEXADECIMAL_ID.fullmatch(text):
        return int(match[1] or match[2], 16)
    return whole_number(text)


def long_id(post_id: int) -> str:
    return f"{LONG_ID_PREFIX}{post_id:016x}"
