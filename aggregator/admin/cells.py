"""Formats small values for the admin's lists and pages."""

from datetime import datetime

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils.html import format_html

from aggregator.core.local_time import site_time

SECONDS_PER_UNIT = {"d": 86400, "h": 3600, "min": 60}


def badge(value: str) -> str:
    return format_html('<span class="badge is-{0}">{0}</span>', value)


def moment(at: datetime | None) -> str:
    """Returns a time such as "2 hours ago", with the exact time as its tooltip."""
    if not at:
        return "–"
    return format_html('<time title="{}">{}</time>', f"{site_time(at):%Y-%m-%d %H:%M:%S %Z}", naturaltime(at))


def two_lines(first: str, second: str) -> str:
    return format_html("<bdi>{}</bdi><small>{}</small>", first, second)


def duration(seconds: float) -> str:
    """Returns a length of time in the largest unit that fits, such as "2.5 h" or "12 min"."""
    for unit, unit_seconds in SECONDS_PER_UNIT.items():
        amount = seconds / unit_seconds
        if amount >= 1:
            decimals = 1 if amount < 10 else 0
            return f"{round(amount, decimals):g} {unit}"
    return f"{seconds:.0f} s"
