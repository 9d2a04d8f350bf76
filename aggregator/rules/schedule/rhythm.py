"""Learns from a blog's past posts how often it posts, and when.

The constants are fitted to real histories. docs/reference/schedule.md says how.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from math import exp, expm1
from typing import Any, Self

from aggregator.rules.schedule.habits import (
    DAY,
    EVEN_DAY,
    EVEN_WEEK,
    HOUR,
    MINUTE,
    hour_weights,
    usual_minutes,
    weekday_weights,
)

MAX_POSTS_KEPT = 64
BURST_GAP_SECONDS = 5 * MINUTE  # Posts that are closer together than this are one burst.
# The score adds up three moving averages of posts a day. Each pair is an average's time constant in days, and its
# share of the score.
MOVING_AVERAGES = ((4, 0.1), (16, 0.48), (125, 0.42))
BASE_POSTS_A_DAY = 0.0005  # Any blog may wake up.
PRIOR_SILENT_DAYS = 500  # This much silence is imagined before a lone post. The more posts, the fewer days.
MIN_SCORE_BY_TIER = {"hot": 0.5, "active": 0.1, "quiet": 0.01, "dormant": 0.0}

FOLLOW_UP_SECONDS = 16 * HOUR  # A post that comes this soon after another is a follow-up.
# These imagined follow-ups are half of what chance would give: with little to go on, a writer is assumed to rest.
PRIOR_FOLLOW_UPS_SEEN = 1.5
PRIOR_FOLLOW_UPS_BY_CHANCE = 3
MIN_FOLLOW_UP_FACTOR = 0.25
MAX_FOLLOW_UP_FACTOR = 2.0


@dataclass(frozen=True, slots=True)
class Rhythm:
    """Holds the times of a blog's latest posts, and what follows from them.

    What follows is stored too, under the fields' names, because polls far outnumber posts.
    """

    posts: tuple[int, ...] = ()  # The oldest comes first.
    rates: tuple[float, ...] = ()  # Each moving average added this many posts a day to the score, at the last post.
    encore: float = 1.0  # Just after a post, another is this many times as likely as usual.
    hours: tuple[float, ...] = EVEN_DAY
    weekdays: tuple[float, ...] = EVEN_WEEK
    minutes: tuple[tuple[int, float], ...] = ()  # See `usual_minutes`.

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{field.name: _as_tuples(stored[field.name]) for field in fields(cls) if field.name in stored})

    def stored(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def learn(rhythm: Rhythm, times: Iterable[float], now: float) -> Rhythm:
    """Returns the rhythm after finding posts that were published at `times`."""
    new_times = [int(min(time, now)) for time in times]
    posts = _first_of_each_burst(sorted([*rhythm.posts, *new_times]))[-MAX_POSTS_KEPT:]
    if not posts:
        return rhythm
    # A feed shows only its last posts, so the time before the oldest is unknown rather than silent.
    imagined_days = PRIOR_SILENT_DAYS * (1 / len(posts) - 1 / MAX_POSTS_KEPT)
    days_watched = (posts[-1] - posts[0]) / DAY + imagined_days
    rates = [share * _moving_average(posts, days, days_watched) for days, share in MOVING_AVERAGES]
    return Rhythm(
        posts=posts,
        rates=tuple(round(rate, 6) for rate in rates),
        encore=round(_follow_up_factor(posts, days_watched), 3),
        hours=hour_weights(posts),
        weekdays=weekday_weights(posts),
        minutes=usual_minutes(posts),
    )


def activity_score(rhythm: Rhythm, now: float) -> float:
    """Returns the number of posts a day that are expected of a blog."""
    score = BASE_POSTS_A_DAY
    if rhythm.posts:
        silent_days = max(now - rhythm.posts[-1], 0) / DAY
        for rate, (days, _) in zip(rhythm.rates, MOVING_AVERAGES, strict=True):
            score += rate * exp(-silent_days / days)
    return score


def expected_rate(rhythm: Rhythm, now: float) -> float:
    """Returns the activity score, allowing for what the blog tends to do just after a post."""
    score = activity_score(rhythm, now)
    has_just_posted = rhythm.posts and now - rhythm.posts[-1] < FOLLOW_UP_SECONDS
    return score * rhythm.encore if has_just_posted else score


def tier(score: float) -> str:
    return next(name for name, min_score in MIN_SCORE_BY_TIER.items() if score >= min_score)


def _first_of_each_burst(times: list[int]) -> tuple[int, ...]:
    """Keeps one time for each burst of posts, because a single poll finds a whole burst."""
    later_bursts = [time for previous, time in pairwise(times) if time - previous >= BURST_GAP_SECONDS]
    return (*times[:1], *later_bursts)


def _moving_average(posts: Sequence[int], time_constant_days: float, days_watched: float) -> float:
    """Returns the posts a day at the time of the last post. Both posts and days count for less as they age."""
    faded_posts = sum(exp((time - posts[-1]) / DAY / time_constant_days) for time in posts)
    faded_days = time_constant_days * -expm1(-days_watched / time_constant_days)
    return faded_posts / faded_days


def _follow_up_factor(posts: Sequence[int], days_watched: float) -> float:
    """Returns the ratio of the follow-ups that were seen to those that chance would give."""
    gaps = [later - earlier for earlier, later in pairwise(posts)]
    follow_ups = [gap for gap in gaps if gap < FOLLOW_UP_SECONDS]
    posts_a_day = len(gaps) / days_watched
    chance_of_follow_up = -expm1(-posts_a_day * FOLLOW_UP_SECONDS / DAY)
    by_chance = len(gaps) * chance_of_follow_up
    factor = (len(follow_ups) + PRIOR_FOLLOW_UPS_SEEN) / (by_chance + PRIOR_FOLLOW_UPS_BY_CHANCE)
    return min(max(factor, MIN_FOLLOW_UP_FACTOR), MAX_FOLLOW_UP_FACTOR)


def _as_tuples(value: Any) -> Any:
    """Turns a JSON list, or a list of lists, back into tuples."""
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], list):
        return tuple(_as_tuples(item) for item in value)
    return tuple(value)
