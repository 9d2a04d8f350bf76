"""How often a channel asks to be polled."""

import re

from aggregator.feeds.results import Hints

_HOUR = 3600
_PERIODS = {"daily": 24 * _HOUR, "weekly": 7 * 24 * _HOUR, "monthly": 30 * 24 * _HOUR, "yearly": 365 * 24 * _HOUR}
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def read_hints(channel: str) -> Hints:
    """From a mended channel: feedparser keeps only the last of the hours and days to skip."""

    def values(name: str) -> list[str]:
        return re.findall(f"<{name}>([^<]*)<", channel.lower())

    def numbers(name: str) -> list[int]:
        return [int(value) for value in values(name) if re.fullmatch("[0-9]{1,7}", value)]

    period = max((_PERIODS.get(name, 0) for name in values("sy:updateperiod")), default=0)
    interval = period // max([1, *numbers("sy:updatefrequency")])
    return Hints(
        # WordPress prints "hourly" on every feed, whatever its author wants.
        min_interval=max(interval if interval > _HOUR else 0, 60 * max(numbers("ttl"), default=0)),
        skip_hours=tuple(sorted({hour % 24 for hour in numbers("hour") if hour <= 24})),
        skip_days=tuple(sorted({_DAYS.index(day) for day in values("day") if day in _DAYS})),
    )
