"""The hours, days and minutes at which a blog tends to post. All are in UTC.

An effort says how hard to poll at one time, against a mean of 1. It moves a blog's polls about and adds none.
"""

from collections.abc import Sequence
from math import exp, sqrt

MINUTE, HOUR, DAY = 60, 3600, 86400
EVEN_DAY, EVEN_WEEK = (1.0,) * 24, (1.0,) * 7

# Each habit starts from some imagined posts, so that a few real ones prove little.
PRIOR_HOURS, PRIOR_DAYS, PRIOR_MINUTES = 2.6, 14, 8
USUAL_WEEKEND_SHARE = 0.18
MOMENT = 4 * MINUTE  # how far apart two posts may be and still be "at the same minute"
LEAST_SHARE = 0.08


def weekday(time: float) -> int:
    """Monday is 0. The epoch was a Thursday."""
    return int(time // DAY + 3) % 7


def daily_effort(posts: Sequence[int]) -> tuple[float, ...]:
    """The effort for each hour of the day."""
    likelihood = [PRIOR_HOURS / 12] * 24
    for time in _timed(posts):
        for hour in range(24):
            hours_away = abs((time / HOUR - hour - 0.5 + 12) % 24 - 12)
            likelihood[hour] += exp(-hours_away)
    return _effort(likelihood)


def weekly_effort(posts: Sequence[int]) -> tuple[float, ...]:
    """The effort for each day of the week. A history is too short to tell more than weekdays from weekends."""
    weekend = (sum(weekday(time) >= 5 for time in posts) + PRIOR_DAYS * USUAL_WEEKEND_SHARE) / (len(posts) + PRIOR_DAYS)
    return _effort([(1 - weekend) / 5] * 5 + [weekend / 2] * 2)


def usual_minutes(posts: Sequence[int]) -> tuple[tuple[int, float], ...]:
    """Up to two (seconds past the hour, share of posts that come just before), as when posts are set for 9:00."""
    seconds = [time % HOUR for time in _timed(posts)]
    total, by_chance = len(seconds) + PRIOR_MINUTES, len(seconds) * MOMENT / HOUR
    found: list[tuple[int, float]] = []
    while seconds and len(found) < 2:
        count, end = max((sum((end - second) % HOUR < MOMENT for second in seconds), end) for end in seconds)
        share = (count - by_chance - 1.5 * sqrt(by_chance)) / total
        if count < 2 or share < LEAST_SHARE:
            break
        found.append((end, round(share, 3)))
        seconds = [second for second in seconds if (end - second) % HOUR >= MOMENT]
    return tuple(found)


def _timed(posts: Sequence[int]) -> list[int]:
    """Exactly midnight means that the feed gave a date and no time."""
    return [time for time in posts if time % DAY]


def _effort(likelihood: Sequence[float]) -> tuple[float, ...]:
    roots = [sqrt(value) for value in likelihood]
    mean = sum(roots) / len(roots)
    return tuple(round(root / mean, 2) for root in roots)
