"""What a blog's past posts say about its next one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import exp
from typing import Any, Self

MINUTE, HOUR, DAY = 60, 3600, 86400
MEMORIES = (0.25, 7.0, 120.0)  # days
WEIGHTS = (0.15, 0.35, 0.5)
BASE_RATE = 0.002
TIERS = (("hot", 1.0), ("active", 1 / 7), ("quiet", 1 / 60), ("dormant", 0.0))


@dataclass(frozen=True, slots=True)
class Rhythm:
    last_post: float = 0.0
    counts: tuple[float, ...] = (0.0,) * len(MEMORIES)

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
        return cls(**fields)


def learn(rhythm: Rhythm, times: Iterable[float], now: float) -> Rhythm:
    """The rhythm after finding posts published at `times`."""
    for time in sorted(set(times)):
        last = max(rhythm.last_post, time)
        counts = tuple(
            count * exp((rhythm.last_post - last) / DAY / memory) + exp((time - last) / DAY / memory)
            for count, memory in zip(rhythm.counts, MEMORIES, strict=True)
        )
        rhythm = Rhythm(last, counts)
    return rhythm


def activity_score(rhythm: Rhythm, now: float) -> float:
    """Expected posts a day."""
    age = max(0.0, now - rhythm.last_post) / DAY
    terms = zip(rhythm.counts, MEMORIES, WEIGHTS, strict=True)
    return BASE_RATE + sum(weight * count * exp(-age / memory) / memory for count, memory, weight in terms)


def tier(score: float) -> str:
    return next(name for name, floor in TIERS if score >= floor)
