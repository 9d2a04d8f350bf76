"""What a blog's past posts say about its next one: how often it posts, and when.

The constants are fitted to real histories. docs/schedule.md says how.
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
    daily_effort,
    usual_minutes,
    weekly_effort,
)

KEPT = 64  # posts
ONE_SITTING = 5 * MINUTE
MEMORIES = ((4, 0.1), (16, 0.48), (125, 0.42))  # (days, share of the score)
BASE_RATE = 0.0005  # posts a day: any blog may wake
DOUBT = 500  # days of silence imagined before a lone post; the more posts, the fewer days
AFTERMATH = 16 * HOUR
TIERS = {"hot": 0.5, "active": 0.1, "quiet": 0.01, "dormant": 0.0}  # the least score of each


@dataclass(frozen=True, slots=True)
class Rhythm:
    """The latest posts. The other fields follow from them, and are stored because polls far outnumber posts."""

    posts: tuple[int, ...] = ()  # oldest first
    rates: tuple[float, ...] = ()  # posts a day that each memory expected at the last post
    encore: float = 1.0  # how much likelier than usual a post is in the aftermath of another
    hours: tuple[float, ...] = EVEN_DAY
    weekdays: tuple[float, ...] = EVEN_WEEK
    minutes: tuple[tuple[int, float], ...] = ()

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{field.name: _frozen(stored[field.name]) for field in fields(cls) if field.name in stored})

    def stored(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def learn(rhythm: Rhythm, times: Iterable[float], now: float) -> Rhythm:
    """The rhythm after finding posts published at `times`."""
    known = sorted([*rhythm.posts, *(int(min(time, now)) for time in times)])
    # One poll finds a whole burst, so a burst is evidence of one post.
    posts = tuple(known[:1] + [time for before, time in pairwise(known) if time - before >= ONE_SITTING])[-KEPT:]
    if not posts:
        return rhythm
    # A feed shows only its last posts, so the time before the oldest is unknown rather than silent.
    watched = (posts[-1] - posts[0]) / DAY + DOUBT * (1 / len(posts) - 1 / KEPT)
    return Rhythm(
        posts=posts,
        rates=tuple(round(share * _rate(posts, memory, watched), 6) for memory, share in MEMORIES),
        encore=round(_encore(posts, watched), 3),
        hours=daily_effort(posts),
        weekdays=weekly_effort(posts),
        minutes=usual_minutes(posts),
    )


def activity_score(rhythm: Rhythm, now: float) -> float:
    """Expected posts a day."""
    score = BASE_RATE
    if rhythm.posts:
        silence = max(now - rhythm.posts[-1], 0) / DAY
        for rate, (memory, _) in zip(rhythm.rates, MEMORIES, strict=True):
            score += rate * exp(-silence / memory)
    return score


def expected_rate(rhythm: Rhythm, now: float) -> float:
    """The activity score, allowing for what the blog tends to do just after a post."""
    just_posted = rhythm.posts and now - rhythm.posts[-1] < AFTERMATH
    return activity_score(rhythm, now) * (rhythm.encore if just_posted else 1)


def tier(score: float) -> str:
    return next(name for name, least in TIERS.items() if score >= least)


def _rate(posts: Sequence[int], memory: float, watched: float) -> float:
    """Posts over days watched, both fading with age."""
    count = sum(exp((time - posts[-1]) / DAY / memory) for time in posts)
    return count / (memory * -expm1(-watched / memory))


def _encore(posts: Sequence[int], watched: float) -> float:
    """Quick follow-ups seen, over those that chance would give. With little to go on, a writer is assumed to rest."""
    gaps = len(posts) - 1
    seen = sum(after - before < AFTERMATH for before, after in pairwise(posts))
    by_chance = gaps * -expm1(-gaps / watched * AFTERMATH / DAY)
    return min(max((seen + 1.5) / (by_chance + 3), 0.25), 2.0)


def _frozen(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return tuple(map(_frozen, value) if value and isinstance(value[0], list) else value)
