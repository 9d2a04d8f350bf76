"""Small values as lists and pages show them."""

from datetime import datetime

from django.contrib.humanize.templatetags.humanize import naturaltime
from django.utils.html import format_html


def badge(value: str) -> str:
    return format_html('<span class="badge is-{0}">{0}</span>', value)


def moment(at: datetime | None) -> str:
    if not at:
        return "–"
    return format_html('<time title="{} UTC">{}</time>', f"{at:%Y-%m-%d %H:%M:%S}", naturaltime(at))


def two_lines(first: str, second: str) -> str:
    return format_html("<bdi>{}</bdi><small>{}</small>", first, second)


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{round(seconds / length, 1 if seconds < 10 * length else 0):g} {unit}"
    return f"{seconds:.0f} s"
