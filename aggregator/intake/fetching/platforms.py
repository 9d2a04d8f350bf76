"""Reads many feeds outside the poll queue, with one request at a time on each platform."""

from collections import defaultdict
from collections.abc import Iterable

from aggregator.core.addresses import platform_of
from aggregator.core.steps import Steps, run_together


def run_by_platform(jobs: Iterable[tuple[str, Steps[None]]], platforms_at_once: int) -> None:
    """Runs jobs, each paired with the address that it reads. The jobs of one platform run one after another."""
    jobs_by_platform = defaultdict(list)
    for url, steps in jobs:
        jobs_by_platform[platform_of(url)].append(steps)
    run_together(map(_one_after_another, jobs_by_platform.values()), platforms_at_once)


def _one_after_another(jobs: list[Steps[None]]) -> Steps[None]:
    for steps in jobs:
        yield from steps
