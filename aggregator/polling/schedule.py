"""When to poll a blog next."""

from math import sqrt

from aggregator.feeds.entries import Hints
from aggregator.polling.rhythm import DAY, MINUTE, Rhythm, activity_score

SHORTEST, LONGEST = 10 * MINUTE, DAY
NO_HINTS = Hints()


def next_poll(rhythm: Rhythm, now: float, *, scale: float, jitter: float, hints: Hints = NO_HINTS) -> float:
    interval = DAY / (scale * sqrt(activity_score(rhythm, now))) * (0.9 + 0.2 * jitter)
    return now + min(max(interval, SHORTEST, hints.min_interval), LONGEST)


def explain(rhythm: Rhythm, now: float, *, scale: float, hints: Hints = NO_HINTS) -> str:
    minutes = (next_poll(rhythm, now, scale=scale, jitter=0.5, hints=hints) - now) / MINUTE
    return f"Expecting {activity_score(rhythm, now):.2f} posts a day, so polls are {minutes:.0f} minutes apart."


def backoff(failures: int, jitter: float) -> float:
    """Seconds to wait after so many failures in a row."""
    return min(SHORTEST * 2 ** min(max(failures - 1, 0), 8) * (1 + jitter / 4), LONGEST)
