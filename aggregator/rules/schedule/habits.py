"""Learns the hours, days and minutes at which a blog tends to post. All are in UTC.

A weight says how often to poll at one time, relative to a mean of 1. Weights move a blog's polls about, and add none.
"""

from collections.abc import Sequence
from math import exp, sqrt

MINUTE = 60
HOUR = 3600
DAY = 86400
EVEN_DAY = (1.0,) * 24
EVEN_WEEK = (1.0,) * 7
SATURDAY = 5

# Each habit starts from this many imagined posts, so that a few real ones prove little.
PRIOR_POSTS_FOR_HOURS = 2.6
PRIOR_POSTS_FOR_DAYS = 14
PRIOR_POSTS_FOR_MINUTES = 8
USUAL_WEEKEND_SHARE = 0.18

SAME_MINUTE_WITHIN_SECONDS = 4 * MINUTE  # Posts this close on the clock count as coming at the same minute.
MAX_USUAL_MINUTES = 2
MIN_POSTS_AT_USUAL_MINUTE = 2
MIN_SHARE_AT_USUAL_MINUTE = 0.08
STANDARD_DEVIATIONS_ABOVE_CHANCE = 1.5


def weekday(time: float) -> int:
    """Returns a timestamp's day of the week, where Monday is 0."""
    return int(time // DAY + 3) % 7  # The epoch was a Thursday.


def hour_weights(posts: Sequence[int]) -> tuple[float, ...]:
    """Returns a weight for each hour of the day. A post counts towards every hour, but most towards the nearest."""
    # One post adds about 2 to the day's total, so an imagined post adds a twelfth to each hour.
    likelihoods = [PRIOR_POSTS_FOR_HOURS / 12] * 24
    for time in _with_time_of_day(posts):
        for hour in range(24):
            hours_after_middle = time / HOUR - hour - 0.5
            hours_away = abs((hours_after_middle + 12) % 24 - 12)  # This is the shorter way round the clock.
            likelihoods[hour] += exp(-hours_away)
    return _weights(likelihoods)


def weekday_weights(posts: Sequence[int]) -> tuple[float, ...]:
    """Returns a weight for each day of the week. A history is too short to tell more than weekdays from weekends."""
    weekend_posts = [time for time in posts if weekday(time) >= SATURDAY]
    imagined_weekend_posts = PRIOR_POSTS_FOR_DAYS * USUAL_WEEKEND_SHARE
    weekend_share = (len(weekend_posts) + imagined_weekend_posts) / (len(posts) + PRIOR_POSTS_FOR_DAYS)
    working_day = (1 - weekend_share) / 5
    weekend_day = weekend_share / 2
    return _weights([working_day] * 5 + [weekend_day] * 2)


def usual_minutes(posts: Sequence[int]) -> tuple[tuple[int, float], ...]:
    """Finds the moments of the hour at which a blog often posts, as it does when posts are scheduled for 9:00.

    Returns pairs of the seconds past the hour, and the share of posts that come just before then.
    """
    seconds = [time % HOUR for time in _with_time_of_day(posts)]
    total = len(seconds) + PRIOR_POSTS_FOR_MINUTES
    by_chance = len(seconds) * SAME_MINUTE_WITHIN_SECONDS / HOUR
    found: list[tuple[int, float]] = []
    while seconds and len(found) < MAX_USUAL_MINUTES:
        count, end = max((len(_just_before(end, seconds)), end) for end in seconds)
        share = (count - by_chance - STANDARD_DEVIATIONS_ABOVE_CHANCE * sqrt(by_chance)) / total
        if count < MIN_POSTS_AT_USUAL_MINUTE or share < MIN_SHARE_AT_USUAL_MINUTE:
            break
        found.append((end, round(share, 3)))
        explained = _just_before(end, seconds)
        seconds = [second for second in seconds if second not in explained]
    return tuple(found)


def _just_before(end: int, seconds: list[int]) -> list[int]:
    return [second for second in seconds if (end - second) % HOUR < SAME_MINUTE_WITHIN_SECONDS]


def _with_time_of_day(posts: Sequence[int]) -> list[int]:
    """Drops the times that are exactly midnight, which means that the feed gave a date and no time."""
    return [time for time in posts if time % DAY != 0]


def _weights(likelihoods: Sequence[float]) -> tuple[float, ...]:
    """Scales the square roots of the likelihoods to a mean of 1. The square root gives the least mean delay."""
    roots = [sqrt(likelihood) for likelihood in likelihoods]
    mean = sum(roots) / len(roots)
    return tuple(round(root / mean, 2) for root in roots)
