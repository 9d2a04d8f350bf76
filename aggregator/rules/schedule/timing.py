"""When to poll a blog next.

A blog gets `scale * sqrt(posts a day)` polls a day: for a fixed number of polls, the square root gives the least
mean delay. Its habits then say where in the day they fall.
"""

from math import sqrt

from aggregator.feeds.results import Hints
from aggregator.rules.schedule.habits import DAY, HOUR, MINUTE, weekday
from aggregator.rules.schedule.rhythm import Rhythm, activity_score, expected_rate, tier

SHORTEST, LONGEST = 10 * MINUTE, DAY
NO_HINTS = Hints()


def next_poll(rhythm: Rhythm, now: float, *, scale: float, jitter: float, hints: Hints = NO_HINTS) -> float:
    """The time of the next poll. `jitter`, in [0, 1), keeps blogs that were added together from staying together."""
    rate = expected_rate(rhythm, now)
    due = _when_earned(rhythm, now, scale * sqrt(rate), jitter)
    due = max(due, now + SHORTEST + 15 * jitter)
    due = _after_usual_minute(rhythm, now, due, scale**2 * rate, jitter)
    return min(_politely(hints, now, due, jitter), now + LONGEST)


def backoff(failures: int, jitter: float) -> float:
    """Seconds to wait after so many failures in a row."""
    doublings = min(max(failures - 1, 0), 8)
    return max(min(SHORTEST * 1.25 * 2**doublings, LONGEST) * (1 - jitter / 5), SHORTEST)


def explain(rhythm: Rhythm, now: float, *, scale: float, hints: Hints = NO_HINTS) -> str:
    """One sentence on why the next poll is when it is."""
    wanted = next_poll(rhythm, now, scale=scale, jitter=0.5)
    due = next_poll(rhythm, now, scale=scale, jitter=0.5, hints=hints)
    score = activity_score(rhythm, now)
    if not rhythm.posts:
        outlook = "No dated post has been seen yet"
    elif score < 1 / 365:
        outlook = "The blog is dormant, with less than one post a year expected"
    else:
        outlook = f"The blog is {tier(score)}, with a post expected about every {_in_words(DAY / score)}"
    if due > wanted:
        reason = ", as its feed asks not to be polled sooner"
    elif due - now < SHORTEST + MINUTE:
        reason = ", the shortest wait allowed"
    elif due - now > LONGEST - HOUR:
        reason = ", the longest wait allowed"
    elif any((due - second) % HOUR < MINUTE for second, _ in rhythm.minutes):
        reason = ", just after the minute at which it often posts"
    elif (effort := _effort(rhythm, due)) > 1.2:
        reason = ", as it often posts at that time"
    else:
        reason = ", as it seldom posts at that time" if effort < 0.8 else ""
    return f"{outlook}, so the next poll comes after about {_in_words(due - now)}{reason}."


def _when_earned(rhythm: Rhythm, now: float, polls_a_day: float, jitter: float) -> float:
    """Walks forward an hour at a time until a poll is earned, so that a long wait never sleeps through a busy hour."""
    price = 0.9 + 0.2 * jitter
    time, earned = now, 0.0
    while time < now + LONGEST:
        speed = polls_a_day / DAY * _effort(rhythm, time)
        step = min(HOUR - time % HOUR, now + LONGEST - time)
        if earned + speed * step >= price:
            return time + (price - earned) / speed
        time, earned = time + step, earned + speed * step
    # Scaled by what was earned, so that the smallest budget still means exactly one poll a day.
    return now + LONGEST - jitter * earned * HOUR / 2


def _after_usual_minute(rhythm: Rhythm, now: float, due: float, worth: float, jitter: float) -> float:
    """Moves a poll to just after a usual minute, if that saves more delay than the uneven interval adds."""
    interval, best, best_gain = due - now, due, 0.0
    for second, share in rhythm.minutes:
        moment = due + (second + 15 + 30 * jitter - due + HOUR / 2) % HOUR - HOUR / 2
        if moment < now + SHORTEST:
            moment += HOUR
        # Both terms are in polls: `worth` turns days of waiting for a day's posts into the polls that would save them.
        saved = worth * share * _effort(rhythm, moment) ** 2 / 24 * interval / DAY
        added = ((moment - due) / interval) ** 2
        if added < 1 and saved - added > best_gain:
            best, best_gain = moment, saved - added
    return best


def _politely(hints: Hints, now: float, due: float, jitter: float) -> float:
    due = max(due, now + hints.min_interval * (1 + jitter / 20))
    while due < now + LONGEST and (due % DAY // HOUR in hints.skip_hours or weekday(due) in hints.skip_days):
        due = (due // HOUR + 1) * HOUR + jitter * SHORTEST
    return due


def _effort(rhythm: Rhythm, time: float) -> float:
    return rhythm.hours[int(time % DAY // HOUR)] * rhythm.weekdays[weekday(time)]


def _in_words(seconds: float) -> str:
    if seconds < 2 * HOUR:
        return f"{seconds / MINUTE:.0f} minutes"
    return f"{seconds / HOUR:.0f} hours" if seconds < 2 * DAY else f"{seconds / DAY:.0f} days"
