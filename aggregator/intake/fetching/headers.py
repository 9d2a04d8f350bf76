"""What we say to a blog's server, and what its answer asks of us."""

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
MAX_AGE = re.compile(r"(?:^|[,\s])max-age\s*=\s*\"?(\d{1,12})")
CLOCKS_DIFFER = 600  # seconds, without either being called wrong
LONGEST_RETRY = 30 * 86400


def feed_request(
    url: str, etag: str = "", last_modified: str = "", max_seconds: float = outbound.MAX_SECONDS
) -> outbound.Request:
    if (parse_http_date_safe(last_modified) or 0) > time.time() + CLOCKS_DIFFER:
        last_modified = ""  # nothing would ever be newer
    headers = {"Accept": ACCEPT, "If-None-Match": etag, "If-Modified-Since": last_modified}
    return outbound.Request(url, {name: value for name, value in headers.items() if value}, max_seconds=max_seconds)


def validators(headers: Mapping[str, str]) -> dict[str, str]:
    """Those that can go back exactly as they came."""
    given = {"etag": headers.get("etag", ""), "last_modified": headers.get("last-modified", "")}
    return {name: it if it.isascii() and it.isprintable() and len(it) <= 500 else "" for name, it in given.items()}


def finds_us_slow(headers: Mapping[str, str], now: datetime) -> bool:
    """Whether the server's clock is well ahead of ours."""
    return (parse_http_date_safe(headers.get("date", "")) or 0) > now.timestamp() + CLOCKS_DIFFER


def fresh_for(headers: Mapping[str, str], now: datetime) -> int:
    """Seconds for which Cache-Control or Expires says that the answer will not change."""
    control = headers.get("cache-control", "").lower()
    if "no-cache" in control or "no-store" in control:
        return 0
    if found := MAX_AGE.search(control):
        return max(0, int(found[1]) - _seconds(headers.get("age", "")))
    return _seconds_until(headers.get("expires", ""), headers, now)


def retry_after(headers: Mapping[str, str], now: datetime) -> int:
    value = headers.get("retry-after", "")
    return min(_seconds(value) or _seconds_until(value, headers, now), LONGEST_RETRY)


def status_in_words(status: int) -> str:
    phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
    return f"The server answered {status}{phrase}."


def _seconds(value: str) -> int:
    return int(value) if re.fullmatch(r"\s*[0-9]{1,18}\s*", value) else 0


def _seconds_until(date: str, headers: Mapping[str, str], now: datetime) -> int:
    """By the server's own clock, which may not agree with ours."""
    moment = parse_http_date_safe(date) if date else None
    return max(0, moment - (parse_http_date_safe(headers.get("date", "")) or int(now.timestamp()))) if moment else 0
