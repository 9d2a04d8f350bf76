"""Keeps all blogs together to the polling budget.

The scale is worked out afresh from the scores, so an import or a new budget takes effect at once. Counting real
polls only trims it, within bounds, so nothing that goes wrong can build up into a burst or a famine.
"""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from math import exp, sqrt
from typing import Any, Self

from aggregator.rules.schedule.habits import DAY, HOUR
from aggregator.rules.schedule.timing import LONGEST, SHORTEST

AIM = 0.99  # of the budget, which is a ceiling
FEWEST, MOST = DAY / LONGEST, DAY / SHORTEST  # polls a blog a day
LEAST_TRIM, MOST_TRIM = 0.7, 1.3
SETTLING_DAYS = 1  # any quicker, and the trim would fight the community's own day and night
SETTLING_POLLS = 60  # with a few blogs, one poll more or less is noise
OUTAGE = 2 * HOUR
SCALES = [1.002**step for step in range(-2000, 5000)]  # 0.02 to 20,000


@dataclass(frozen=True, slots=True)
class Pace:
    scale: float = 40.0  # polls a day for a blog that posts once a day
    trim: float = 1.0  # polls planned for each one wanted
    adjusted_at: float = 0.0

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{field.name: stored[field.name] for field in fields(cls) if field.name in stored})


def adjust(pace: Pace, *, scores: Sequence[tuple[float, int]], polls: int, budget: float, now: float) -> Pace:
    """The next pace, given (activity score, number of blogs) pairs and the polls made since the last call."""
    blogs = sum(count for _, count in scores)
    if not blogs:
        return Pace(pace.scale, pace.trim, now)
    wanted = blogs * min(max(budget * AIM, FEWEST), MOST)
    trim = _trim(pace.trim, wanted, polls, now - pace.adjusted_at)
    return Pace(_scale_for(wanted * trim, scores), trim, now)


def _trim(trim: float, wanted_a_day: float, polls: int, elapsed: float) -> float:
    allowed = wanted_a_day * elapsed / DAY
    stalled = allowed > 10 and polls < allowed / 10
    if stalled or not 0 < elapsed < OUTAGE:
        return trim
    # A backlog being cleared is no fault of the scale.
    unspent = allowed - min(polls, 3 * allowed + 5)
    trim *= exp(unspent / max(wanted_a_day * SETTLING_DAYS, SETTLING_POLLS))
    return min(max(trim, LEAST_TRIM), MOST_TRIM)


def _scale_for(polls_a_day: float, scores: Sequence[tuple[float, int]]) -> float:
    roots = [(sqrt(score), count) for score, count in scores]

    def spent(scale: float) -> float:
        return sum(count * min(max(scale * root, FEWEST), MOST) for root, count in roots)

    return SCALES[bisect(SCALES, polls_a_day, hi=len(SCALES) - 1, key=spent)]
