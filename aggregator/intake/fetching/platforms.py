"""Reading many feeds outside the poll queue, with one request at a time on each platform."""

from collections import defaultdict
from collections.abc import Iterable

from aggregator.core.addresses import platform_of
from aggregator.core.steps import Steps, run_together


def run_by_platform(jobs: Iterable[tuple[str, Steps[None]]], platforms_at_once: int) -> None:
    """Each job comes with the address that it reads."""
    platforms = defaultdict(list)
    for url, steps in jobs:
        platforms[platform_of(url)].append(steps)
    run_together(map(_in_turn, platforms.values()), platforms_at_once)


def _in_turn(all_steps: list[Steps[None]]) -> Steps[None]:
    for steps in all_steps:
        yield from steps
