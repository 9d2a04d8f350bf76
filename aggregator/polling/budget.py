"""Keeps all blogs together to the polling budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Pace:
    scale: float = 40.0

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)


def adjust(pace: Pace, *, scores: Sequence[tuple[float, int]], polls: int, budget: float, now: float) -> Pace:
    demand = sum(sqrt(score) * blogs for score, blogs in scores)
    return Pace(budget * sum(blogs for _, blogs in scores) / demand) if demand else pace
