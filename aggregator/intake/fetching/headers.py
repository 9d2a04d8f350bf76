"""Builds the HTTP headers of a request for a feed, and reads those of the response."""

import re
import time
from collections.abc import Mapping
from datetime import datetime
from http import HTTPStatus

from django.utils.http import parse_http_date_safe

from aggregator.core import outbound

# Some servers refuse a request that does not name HTML.
ACCEPT = (
    "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8, "
    "text/html;q=0.7"
)
MAX_CLOCK_SKEW_SECONDS = 600  # Two clocks may differ by this much before either counts as wrong.
MAX_RETRY_AFTER_SECONDS = 30 * 24 * 3600
MAX_VALIDATOR_LENGTH = 500

_MAX_AGE_DIRECTIVE = re.compile(r"(?:^|[,\s])max-age\s*=\s*\"?(\d{1,12})")
_WHOLE_NUMBER = re.compile(r"\s*[0-9]{1,18}\s*")


def feed_request(
    url: str, etag: str = "", last_modified: str = "", max_seconds: float = outbound.MAX_SECONDS
) -> outbound.Request:
    """Returns a request for a feed, which is conditional if the validators of an earlier response are given."""
    headers = {"Accept": ACCEPT}
    if etag:
        headers["If-None-Match"] = etag
    # Nothing would ever be newer than a date in the future.
    if last_modified and not _is_in_future(last_modified, time.time()):
        headers["If-Modified-Since"] = last_modified
    return outbound.Request(url, headers, max_seconds=max_seconds)


def validators(headers: Mapping[str, str]) -> dict[str, str]:
    """Returns a response's `etag` and `last_modified`. One that could not be sent back exactly as it came is empty."""
    return {
        "etag": _if_sendable(headers.get("etag", "")),
        "last_modified": _if_sendable(headers.get("last-modified", "")),
    }


def is_server_clock_ahead(headers: Mapping[str, str], now: datetime) -> bool:
    """Returns whether the server's clock is well ahead of ours."""
    return _is_in_future(headers.get("date", ""), now.timestamp())


def fresh_for(headers: Mapping[str, str], now: datetime) -> int:
    """Returns the seconds for which Cache-Control or Expires says that the response will not change."""
    cache_control = headers.get("cache-control", "").lower()
    if "no-cache" in cache_control or "no-store" in cache_control:
        return 0
    if max_age := _MAX_AGE_DIRECTIVE.search(cache_control):
        return max(0, int(max_age[1]) - _seconds(headers.get("age", "")))
    return _seconds_until(headers.get("expires", ""), headers, now)


def retry_after(headers: Mapping[str, str], now: datetime) -> int:
    """Returns the seconds that Retry-After asks us to wait, whether it holds a number or a date, or 0."""
    value = headers.get("retry-after", "")
    seconds = _seconds(value) or _seconds_until(value, headers, now)
    return min(seconds, MAX_RETRY_AFTER_SECONDS)


def status_in_words(status: int) -> str:
    try:
        return f"The server answered {status} {HTTPStatus(status).phrase}."
    except ValueError:
        return f"The server answered {status}."


def _if_sendable(validator: str) -> str:
    is_sendable = validator.isascii() and validator.isprintable() and len(validator) <= MAX_VALIDATOR_LENGTH
    return validator if is_sendable else ""


def _is_in_future(http_date: str, now: float) -> bool:
    moment = parse_http_date_safe(http_date)
    return moment is not None and moment > now + MAX_CLOCK_SKEW_SECONDS


def _seconds(value: str) -> int:
    return int(value) if _WHOLE_NUMBER.fullmatch(value) else 0


def _seconds_until(http_date: str, headers: Mapping[str, str], now: datetime) -> int:
    """Returns the seconds until a date by the server's own clock, which may not agree with ours, or 0."""
    moment = parse_http_date_safe(http_date) if http_date else None
    if not moment:
        return 0
    server_now = parse_http_date_safe(headers.get("date", "")) or int(now.timestamp())
    return max(0, moment - server_now)
