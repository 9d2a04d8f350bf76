"""Keeps all blogs together within the polling budget.

The scale is worked out afresh from the blogs' scores, so an import or a new budget takes effect at once. The count of
real polls only trims it, within bounds, so nothing that goes wrong can build up into a burst or a long lull.
"""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import exp, sqrt
from typing import Any, Self

from aggregator.rules.schedule.habits import DAY, HOUR
from aggregator.rules.schedule.timing import MAX_INTERVAL, MIN_INTERVAL

TARGET_SHARE_OF_BUDGET = 0.99  # The budget is a ceiling, so the schedule aims just below it.
# These two bound the polls that one blog gets in a day.
MIN_POLLS_A_DAY = DAY / MAX_INTERVAL
MAX_POLLS_A_DAY = DAY / MIN_INTERVAL

MIN_TRIM = 0.7
MAX_TRIM = 1.3
TRIM_RESPONSE_DAYS = 1  # If the trim responded any faster, it would fight the community's own day and night.
TRIM_RESPONSE_POLLS = 60  # With only a few blogs, one poll more or less is noise.
OUTAGE_AFTER_SECONDS = 2 * HOUR
SCALES = [1.002**step for step in range(-2000, 5000)]  # The scale is one of these, from 0.02 to 20,000.


@dataclass(frozen=True, slots=True)
class Pace:
    """Holds the site-wide setting of the schedule. It is stored under its fields' names."""

    scale: float = 40.0  # A blog that posts once a day gets this many polls a day.
    trim: float = 1.0  # This many polls are planned for each one that is wanted.
    adjusted_at: float = 0.0

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})


def adjust(pace: Pace, *, scores: Sequence[tuple[float, int]], polls: int, budget: float, now: float) -> Pace:
    """Returns the next pace.

    `scores` pairs each activity score with the number of blogs that have it. `polls` counts the polls made since the
    last adjustment, and `budget` is in polls a blog a day.
    """
    blog_count = sum(count for _, count in scores)
    if not blog_count:
        return Pace(pace.scale, pace.trim, now)
    wanted_a_day = blog_count * _within_bounds(budget * TARGET_SHARE_OF_BUDGET)
    trim = _next_trim(pace.trim, wanted_a_day, polls, elapsed=now - pace.adjusted_at)
    return Pace(_scale_for(wanted_a_day * trim, scores), trim, now)


def _next_trim(trim: float, wanted_a_day: float, polls: int, elapsed: float) -> float:
    """Raises the trim if fewer polls were made than were wanted, and lowers it if more were."""
    wanted = wanted_a_day * elapsed / DAY
    # Workers that were stopped or stalled, and the backlog that they clear afterwards, are no fault of the scale.
    has_stalled = wanted > 10 and polls < wanted / 10
    if has_stalled or not 0 < elapsed < OUTAGE_AFTER_SECONDS:
        return trim
    polls_without_backlog = min(polls, 3 * wanted + 5)
    unspent = wanted - polls_without_backlog
    trim *= exp(unspent / max(wanted_a_day * TRIM_RESPONSE_DAYS, TRIM_RESPONSE_POLLS))
    return min(max(trim, MIN_TRIM), MAX_TRIM)


def _scale_for(polls_a_day: float, scores: Sequence[tuple[float, int]]) -> float:
    """Returns the scale at which all the blogs together get this many polls a day, by binary search."""
    roots = [(sqrt(score), count) for score, count in scores]

    def polls_at(scale: float) -> float:
        return sum(count * _within_bounds(scale * root) for root, count in roots)

    return SCALES[bisect(SCALES, polls_a_day, hi=len(SCALES) - 1, key=polls_at)]


def _within_bounds(polls_a_day: float) -> float:
    return min(max(polls_a_day, MIN_POLLS_A_DAY), MAX_POLLS_A_DAY)
