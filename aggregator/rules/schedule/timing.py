"""Decides when to poll a blog next.

A blog gets `scale * sqrt(posts a day)` polls a day: for a fixed number of polls, the square root gives the least
mean delay. The blog's habits then say where in the day those polls fall.

Each `jitter` is a random number from 0 up to 1. It keeps blogs that were added together from being polled together.
"""

from math import sqrt

from aggregator.feeds.results import PollingHints
from aggregator.rules.schedule.habits import DAY, HOUR, MINUTE, weekday
from aggregator.rules.schedule.rhythm import Rhythm, activity_score, expected_rate, tier

MIN_INTERVAL = 10 * MINUTE
MAX_INTERVAL = DAY
MIN_INTERVAL_JITTER_SECONDS = 15
# A poll for a usual minute comes this long after it, so that the post has had time to reach the feed.
AFTER_USUAL_MINUTE_SECONDS = 15
AFTER_USUAL_MINUTE_JITTER_SECONDS = 30
MAX_BACKOFF_DOUBLINGS = 8
BUSY_WEIGHT = 1.2
QUIET_WEIGHT = 0.8
NO_HINTS = PollingHints()


def next_poll(rhythm: Rhythm, now: float, *, scale: float, jitter: float, hints: PollingHints = NO_HINTS) -> float:
    """Returns the time of a blog's next poll."""
    posts_a_day = expected_rate(rhythm, now)
    due = _when_poll_is_earned(rhythm, now, scale * sqrt(posts_a_day), jitter)
    due = max(due, now + MIN_INTERVAL + MIN_INTERVAL_JITTER_SECONDS * jitter)
    due = _move_to_usual_minute(rhythm, now, due, scale**2 * posts_a_day, jitter)
    due = _obey_hints(hints, now, due, jitter)
    return min(due, now + MAX_INTERVAL)


def backoff(failures: int, jitter: float) -> float:
    """Returns the seconds to wait after this many failures in a row."""
    doublings = min(max(failures - 1, 0), MAX_BACKOFF_DOUBLINGS)
    # Jitter takes off up to a fifth, so the first wait starts a quarter above the minimum.
    wait = min(MIN_INTERVAL * 1.25 * 2**doublings, MAX_INTERVAL)
    return max(wait * (1 - jitter / 5), MIN_INTERVAL)


def explain(rhythm: Rhythm, now: float, *, scale: float, hints: PollingHints = NO_HINTS) -> str:
    """Returns one sentence that says why the next poll is when it is."""
    due = next_poll(rhythm, now, scale=scale, jitter=0.5, hints=hints)
    due_without_hints = next_poll(rhythm, now, scale=scale, jitter=0.5)
    reason = ", as its feed asks not to be polled sooner" if due > due_without_hints else _reason(rhythm, now, due)
    return f"{_outlook(rhythm, now)}, so the next poll comes after about {_duration_in_words(due - now)}{reason}."


def _outlook(rhythm: Rhythm, now: float) -> str:
    if not rhythm.posts:
        return "No dated post has been seen yet"
    score = activity_score(rhythm, now)
    if score < 1 / 365:
        return "The blog is dormant, with less than one post a year expected"
    return f"The blog is {tier(score)}, with a post expected about every {_duration_in_words(DAY / score)}"


def _reason(rhythm: Rhythm, now: float, due: float) -> str:
    if due - now < MIN_INTERVAL + MINUTE:
        return ", the shortest wait allowed"
    if due - now > MAX_INTERVAL - HOUR:
        return ", the longest wait allowed"
    if any((due - second) % HOUR < MINUTE for second, _ in rhythm.minutes):
        return ", just after the minute at which it often posts"
    weight = _weight_at(rhythm, due)
    if weight > BUSY_WEIGHT:
        return ", as it often posts at that time"
    if weight < QUIET_WEIGHT:
        return ", as it seldom posts at that time"
    return ""


def _when_poll_is_earned(rhythm: Rhythm, now: float, polls_a_day: float, jitter: float) -> float:
    """Returns the time by which a blog has earned one poll.

    It earns faster in its busy hours. Walking forward an hour at a time means that a long wait never skips one of them.
    """
    needed = 0.9 + 0.2 * jitter  # This is one poll, give or take a tenth.
    latest = now + MAX_INTERVAL
    time = now
    earned = 0.0
    while time < latest:
        polls_a_second = polls_a_day / DAY * _weight_at(rhythm, time)
        step = min(HOUR - time % HOUR, latest - time)
        if earned + polls_a_second * step >= needed:
            return time + (needed - earned) / polls_a_second
        earned += polls_a_second * step
        time += step
    # The jitter is scaled by what was earned, so that the smallest budget still means exactly one poll a day.
    return latest - jitter * earned * HOUR / 2


def _move_to_usual_minute(rhythm: Rhythm, now: float, due: float, value_of_a_day: float, jitter: float) -> float:
    """Moves a poll to just after a minute at which the blog often posts, if that saves more delay than it adds.

    Both amounts are counted in polls. `value_of_a_day` converts days of waiting for a day's posts into the polls that
    would save them.
    """
    interval = due - now
    best_time = due
    best_benefit = 0.0
    for second, share in rhythm.minutes:
        second_to_poll = second + AFTER_USUAL_MINUTE_SECONDS + AFTER_USUAL_MINUTE_JITTER_SECONDS * jitter
        # This is the time with that second of the hour that is nearest to `due`, whether before or after it.
        time = due + (second_to_poll - due + HOUR / 2) % HOUR - HOUR / 2
        if time < now + MIN_INTERVAL:
            time += HOUR
        saved = value_of_a_day * share * _weight_at(rhythm, time) ** 2 / 24 * interval / DAY
        added = ((time - due) / interval) ** 2  # Uneven intervals lengthen the mean delay.
        if added < 1 and saved - added > best_benefit:
            best_time = time
            best_benefit = saved - added
    return best_time


def _obey_hints(hints: PollingHints, now: float, due: float, jitter: float) -> float:
    """Puts a poll off until the feed's minimum interval has passed, and past any hours and days to skip."""
    due = max(due, now + hints.min_interval * (1 + jitter / 20))
    while due < now + MAX_INTERVAL and _is_skipped(hints, due):
        next_hour = (due // HOUR + 1) * HOUR
        due = next_hour + jitter * MIN_INTERVAL
    return due


def _is_skipped(hints: PollingHints, time: float) -> bool:
    return time % DAY // HOUR in hints.skip_hours or weekday(time) in hints.skip_days


def _weight_at(rhythm: Rhythm, time: float) -> float:
    hour = int(time % DAY // HOUR)
    return rhythm.hours[hour] * rhythm.weekdays[weekday(time)]


def _duration_in_words(seconds: float) -> str:
    if seconds < 2 * HOUR:
        return f"{seconds / MINUTE:.0f} minutes"
    if seconds < 2 * DAY:
        return f"{seconds / HOUR:.0f} hours"
    return f"{seconds / DAY:.0f} days"
