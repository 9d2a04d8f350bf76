"""Replays a posting history through the real schedule, and through two others for comparison.

Each schedule gives the times at which it polls each blog, and `measure` judges them all alike.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from math import ceil
from random import Random
from statistics import fmean

from aggregator.rules.schedule.budget import AIM, Pace, adjust
from aggregator.rules.schedule.habits import DAY, HOUR, MINUTE
from aggregator.rules.schedule.history import History, HistoryError
from aggregator.rules.schedule.rhythm import Rhythm, activity_score, learn
from aggregator.rules.schedule.timing import next_poll

WARM_UP = 14 * DAY  # so that the window shows a running site, not its first import
NAMES = {"blogwire": "Blogwire", "round_robin": "Round robin", "miniflux": "Miniflux"}


@dataclass(frozen=True, slots=True)
class Result:
    polls_per_blog_per_day: float
    mean_delay_minutes: float
    p95_delay_minutes: float
    max_delay_minutes: float


def simulate(history: History, start: float, end: float, budget: float) -> dict[str, Result]:
    """How each schedule does on the posts from `start` up to, but not including, `end`."""
    history = [posts for posts in history if posts[0] < end]
    if not any(_awaited(posts, start, end) for posts in history):
        raise HistoryError("No post falls between those dates, other than blogs' first posts, which count as history.")
    since = max(start - WARM_UP, min(posts[0] for posts in history))
    schedules = {
        "blogwire": blogwire(history, since, end, budget),
        "round_robin": (round_robin(posts, since, end, budget) for posts in history),
        "miniflux": (miniflux(posts, since, end) for posts in history),
    }
    return {name: measure(history, polls, start, end) for name, polls in schedules.items()}


def tabulate(results: dict[str, Result]) -> str:
    row = "{:<12}{:>20}{:>22}{:>9}{:>9}".format
    lines = [row("Schedule", "Polls a blog a day", "Delay, minutes: mean", "p95", "max")]
    for name, result in results.items():
        polls, *delays = astuple(result)
        lines.append(row(NAMES[name], f"{polls:.2f}", *(f"{delay:.1f}" for delay in delays)))
    return "\n".join(lines)


def measure(history: History, polls: Iterable[Iterable[float]], start: float, end: float) -> Result:
    count, days, delays = 0, 0.0, []
    for posts, times in zip(history, map(list, polls), strict=True):
        count += bisect_left(times, end) - bisect_left(times, start)
        days += (end - max(start, posts[0])) / DAY
        delays += [(times[bisect_left(times, post)] - post) / MINUTE for post in _awaited(posts, start, end)]
    delays.sort()
    return Result(count / days, fmean(delays), delays[ceil(0.95 * len(delays)) - 1], delays[-1])


def blogwire(history: History, since: float, end: float, budget: float) -> list[Sequence[float]]:
    blogs = [_Blog(posts, max(since, posts[0])) for posts in history]
    pace, polls = Pace(), 0
    for now in range(int(since), int(end) + HOUR, HOUR):
        scores = Counter(float(f"{activity_score(blog.rhythm, now):.1e}") for blog in blogs if blog.found)
        pace = adjust(pace, scores=list(scores.items()), polls=polls, budget=budget, now=now)
        polls = sum(blog.poll_until(now + HOUR, pace.scale) for blog in blogs if blog.due < now + HOUR)
    return [blog.polls for blog in blogs]


def round_robin(posts: Sequence[float], since: float, end: float, budget: float) -> Iterator[float]:
    interval = DAY / (budget * AIM)
    now = max(since, posts[0]) + Random(posts[0]).random() * interval
    while now < end + interval:
        yield now
        now += interval


def miniflux(posts: Sequence[float], since: float, end: float) -> Iterator[float]:
    """The mean gap between the last week's posts, held between 5 minutes and 24 hours. It has no budget."""
    now = max(since, posts[0])
    while now < end:
        week = posts[bisect_left(posts, now - 7 * DAY) : bisect_right(posts, now)]
        gap = (week[-1] - week[0]) / (len(week) - 1) if week and week[-1] > week[0] else DAY
        now += min(max(gap, 5 * MINUTE), DAY)
        yield now


class _Blog:
    """A blog as the schedule knows it. `polls` runs from the one after its import to the one now due."""

    def __init__(self, posts: Sequence[float], added: float) -> None:
        self.posts, self.due = posts, added
        self.found, self.rhythm = 0, Rhythm()
        self.polls = array("d")
        self.jitter = Random(posts[0]).random

    def poll_until(self, end: float, scale: float) -> int:
        """Makes the polls due before `end`, and says how many."""
        before = len(self.polls)
        while (now := self.due) < end:
            published = bisect_right(self.posts, now)
            if published > self.found:
                self.rhythm = learn(self.rhythm, self.posts[self.found : published], now)
                self.found = published
            self.due = next_poll(self.rhythm, now, scale=scale, jitter=self.jitter())
            self.polls.append(self.due)
        return len(self.polls) - before


def _awaited(posts: Sequence[float], start: float, end: float) -> list[float]:
    """A blog joins with its first post, so nobody waits for that one."""
    return [post for post in posts if start <= post < end and post > posts[0]]
