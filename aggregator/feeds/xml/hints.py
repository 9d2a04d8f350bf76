"""Reads how often a feed asks to be polled."""

import re

from aggregator.feeds.dates.names import WEEKDAYS
from aggregator.feeds.results import PollingHints

_HOUR = 3600
_DAY = 24 * _HOUR
_PERIOD_SECONDS = {"daily": _DAY, "weekly": 7 * _DAY, "monthly": 30 * _DAY, "yearly": 365 * _DAY}


def read_hints(repaired_xml: str) -> PollingHints:
    """Reads the hints in a feed's own elements, once `repair` has rewritten them.

    feedparser is of no use here, because it keeps only the last of the hours and days to skip.
    """
    xml = repaired_xml.lower()
    period = max((_PERIOD_SECONDS.get(name, 0) for name in _values(xml, "sy:updateperiod")), default=0)
    updates_per_period = max([1, *_numbers(xml, "sy:updatefrequency")])
    update_interval = period // updates_per_period
    if update_interval <= _HOUR:
        update_interval = 0  # WordPress prints "hourly" on every feed, whatever its author wants.
    ttl_minutes = max(_numbers(xml, "ttl"), default=0)
    skip_hours = {hour % 24 for hour in _numbers(xml, "hour") if hour <= 24}
    skip_days = {WEEKDAYS.index(day) for day in _values(xml, "day") if day in WEEKDAYS}
    return PollingHints(
        min_interval=max(update_interval, 60 * ttl_minutes),
        skip_hours=tuple(sorted(skip_hours)),
        skip_days=tuple(sorted(skip_days)),
    )


def _values(xml: str, element_name: str) -> list[str]:
    return re.findall(f"<{element_name}>([^<]*)<", xml)


def _numbers(xml: str, element_name: str) -> list[int]:
    return [int(value) for value in _values(xml, element_name) if re.fullmatch("[0-9]{1,7}", value)]
