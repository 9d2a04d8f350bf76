"""Replays a posting history through the real schedule, and through two others for comparison.

Each schedule produces the times at which it polls each blog, and `measure` scores them all alike.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from math import ceil
from random import Random
from statistics import fmean

from aggregator.rules.schedule.budget import TARGET_SHARE_OF_BUDGET, Pace, adjust
from aggregator.rules.schedule.habits import DAY, HOUR, MINUTE
from aggregator.rules.schedule.history import History, HistoryError
from aggregator.rules.schedule.rhythm import Rhythm, activity_score, learn
from aggregator.rules.schedule.timing import next_poll

WARM_UP_SECONDS = 14 * DAY  # The replay starts this early, so that it measures a running site and not a first import.
SCHEDULE_NAMES = {"blogwire": "Blogwire", "round_robin": "Round robin", "miniflux": "Miniflux"}
_TABLE_ROW = "{:<12}{:>20}{:>22}{:>9}{:>9}"


@dataclass(frozen=True, slots=True)
class SimulationResult:
    polls_per_blog_per_day: float
    mean_delay_minutes: float
    p95_delay_minutes: float
    max_delay_minutes: float


def simulate(history: History, start: float, end: float, budget: float) -> dict[str, SimulationResult]:
    """Returns how each schedule does on the posts from `start` up to, but not including, `end`."""
    history = [posts for posts in history if posts[0] < end]
    if not any(_measured_posts(posts, start, end) for posts in history):
        raise HistoryError("No post falls between those dates, other than blogs' first posts, which count as history.")
    first_post = min(posts[0] for posts in history)
    since = max(start - WARM_UP_SECONDS, first_post)
    schedules = {
        "blogwire": blogwire_polls(history, since, end, budget),
        "round_robin": (round_robin_polls(posts, since, end, budget) for posts in history),
        "miniflux": (miniflux_polls(posts, since, end) for posts in history),
    }
    return {name: measure(history, polls, start, end) for name, polls in schedules.items()}


def tabulate(results: dict[str, SimulationResult]) -> str:
    lines = [_TABLE_ROW.format("Schedule", "Polls a blog a day", "Delay, minutes: mean", "p95", "max")]
    for name, result in results.items():
        polls, *delays = astuple(result)
        lines.append(_TABLE_ROW.format(SCHEDULE_NAMES[name], f"{polls:.2f}", *(f"{delay:.1f}" for delay in delays)))
    return "\n".join(lines)


def measure(history: History, polls: Iterable[Iterable[float]], start: float, end: float) -> SimulationResult:
    """Scores a schedule, given the times at which it polls each blog. A post's delay runs until the next poll."""
    poll_count = 0
    blog_days = 0.0
    delays = []
    for posts, blog_polls in zip(history, polls, strict=True):
        poll_times = list(blog_polls)
        poll_count += bisect_left(poll_times, end) - bisect_left(poll_times, start)
        blog_days += (end - max(start, posts[0])) / DAY
        for post in _measured_posts(posts, start, end):
            found_at = poll_times[bisect_left(poll_times, post)]
            delays.append((found_at - post) / MINUTE)
    delays.sort()
    return SimulationResult(
        polls_per_blog_per_day=poll_count / blog_days,
        mean_delay_minutes=fmean(delays),
        p95_delay_minutes=delays[ceil(0.95 * len(delays)) - 1],
        max_delay_minutes=delays[-1],
    )


def blogwire_polls(history: History, since: float, end: float, budget: float) -> list[Sequence[float]]:
    """Returns the times at which the real schedule polls each blog. The pace is adjusted once an hour."""
    blogs = [_SimulatedBlog(posts, added_at=max(since, posts[0])) for posts in history]
    pace = Pace()
    polls_last_hour = 0
    for now in range(int(since), int(end) + HOUR, HOUR):
        scores = Counter(_to_two_figures(activity_score(blog.rhythm, now)) for blog in blogs if blog.posts_found)
        pace = adjust(pace, scores=list(scores.items()), polls=polls_last_hour, budget=budget, now=now)
        polls_last_hour = sum(blog.poll_until(now + HOUR, pace.scale) for blog in blogs if blog.due < now + HOUR)
    return [blog.polls for blog in blogs]


def round_robin_polls(posts: Sequence[float], since: float, end: float, budget: float) -> Iterator[float]:
    """Yields evenly spaced times to poll one blog, starting at a random point of the first interval."""
    interval = DAY / (budget * TARGET_SHARE_OF_BUDGET)
    now = max(since, posts[0]) + Random(posts[0]).random() * interval
    while now < end + interval:
        yield now
        now += interval


def miniflux_polls(posts: Sequence[float], since: float, end: float) -> Iterator[float]:
    """Yields the times at which Miniflux would poll one blog.

    It waits for the mean gap between the last week's posts, held between 5 minutes and 24 hours. It has no budget.
    """
    now = max(since, posts[0])
    while now < end:
        last_week = posts[bisect_left(posts, now - 7 * DAY) : bisect_right(posts, now)]
        span = last_week[-1] - last_week[0] if last_week else 0
        mean_gap = span / (len(last_week) - 1) if span else DAY
        now += min(max(mean_gap, 5 * MINUTE), DAY)
        yield now


class _SimulatedBlog:
    """Holds what the schedule knows of one blog. `polls` runs from the poll after its import to the one that is due."""

    def __init__(self, posts: Sequence[float], added_at: float) -> None:
        self.posts = posts
        self.due = added_at
        self.posts_found = 0
        self.rhythm = Rhythm()
        self.polls = array("d")
        self.random = Random(posts[0])

    def poll_until(self, end: float, scale: float) -> int:
        """Makes the polls that are due before `end`, and returns how many there were."""
        poll_count = 0
        while self.due < end:
            now = self.due
            published = bisect_right(self.posts, now)
            if published > self.posts_found:
                self.rhythm = learn(self.rhythm, self.posts[self.posts_found : published], now)
                self.posts_found = published
            self.due = next_poll(self.rhythm, now, scale=scale, jitter=self.random.random())
            self.polls.append(self.due)
            poll_count += 1
        return poll_count


def _to_two_figures(score: float) -> float:
    """Rounds a score, so that there are few distinct ones for `adjust` to add up."""
    return float(f"{score:.1e}")


def _measured_posts(posts: Sequence[float], start: float, end: float) -> list[float]:
    """Returns the posts whose delays count. A blog joins with its first post, so nobody waits for that one."""
    return [post for post in posts if start <= post < end and post > posts[0]]
