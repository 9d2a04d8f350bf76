from random import Random

import pytest

from aggregator.feeds.results import PollingHints
from aggregator.rules.schedule.habits import DAY, HOUR, MINUTE
from aggregator.rules.schedule.rhythm import Rhythm, learn
from aggregator.rules.schedule.timing import backoff, explain, next_poll

MONDAY = 1_767_571_200  # This is 2026-01-05, at midnight.
BUSY = learn(Rhythm(), [MONDAY - n * 1537 for n in range(1, 65)], MONDAY)
AT_NINE = learn(Rhythm(), [MONDAY + 9 * HOUR - n * DAY for n in range(1, 41)], MONDAY)


def wait(rhythm, now=MONDAY, scale=40, jitter=0.0, **hints):
    return next_poll(rhythm, now, scale=scale, jitter=jitter, hints=PollingHints(**hints)) - now


def polls_in_a_day(rhythm, day=MONDAY, scale=40):
    now = day
    jitter = Random(1).random
    polls = []
    while (now := next_poll(rhythm, now, scale=scale, jitter=jitter())) < day + DAY:
        polls.append(now - day)
    return polls


def test_a_wait_is_never_under_ten_minutes_nor_over_a_day():
    random = Random(1)
    for _ in range(3000):
        seconds = wait(
            random.choice([Rhythm(), BUSY, AT_NINE]),
            now=MONDAY + random.randrange(30 * DAY),
            scale=10 ** random.uniform(-2, 4),
            jitter=random.choice([0, random.random(), 0.999999]),
            min_interval=random.choice([0, 0, 60, HOUR, 30 * DAY]),
            skip_hours=tuple(random.sample(range(24), random.choice([0, 0, 8, 24]))),
            skip_days=tuple(random.sample(range(7), random.choice([0, 0, 2, 7]))),
        )
        assert 10 * MINUTE <= seconds <= DAY


@pytest.mark.parametrize("rhythm", [Rhythm(), BUSY, AT_NINE], ids=["dormant", "busy", "daily"])
def test_jitter_parts_blogs_that_are_alike(rhythm):
    assert wait(rhythm, jitter=0.1) != wait(rhythm, jitter=0.9)


def test_one_new_post_brings_a_dormant_blogs_next_poll_forward():
    asleep = learn(Rhythm(), [MONDAY - 2000 * DAY], MONDAY)
    assert wait(learn(asleep, [MONDAY - 60], MONDAY)) < wait(asleep) / 5


def test_polls_gather_at_the_hours_when_a_blog_posts():
    hours = [poll // HOUR for poll in polls_in_a_day(AT_NINE)]
    assert sum(7 <= hour < 11 for hour in hours) > 3 * sum(19 <= hour < 23 for hour in hours)


def test_a_long_wait_does_not_sleep_through_the_usual_hour():
    assert wait(AT_NINE, now=MONDAY + 3 * HOUR, scale=4) < 7 * HOUR


def test_a_post_at_the_usual_minute_is_found_within_a_minute():
    assert any(9 * HOUR < poll < 9 * HOUR + MINUTE for poll in polls_in_a_day(AT_NINE))


def test_a_weekday_blog_is_polled_less_at_the_weekend():
    rhythm = learn(Rhythm(), [MONDAY - n * DAY for n in range(1, 60) if n % 7 not in (1, 2)], MONDAY)
    assert len(polls_in_a_day(rhythm, MONDAY + 6 * DAY)) < len(polls_in_a_day(rhythm, MONDAY + 7 * DAY)) / 2


def test_a_feeds_own_interval_lengthens_the_wait_up_to_a_day_and_never_shortens_it():
    assert wait(BUSY, min_interval=3 * HOUR) == 3 * HOUR
    assert wait(BUSY, min_interval=7 * DAY) == DAY
    assert wait(Rhythm(), min_interval=HOUR) == wait(Rhythm())


def test_skipped_hours_and_days_are_waited_out_for_up_to_a_day():
    assert wait(BUSY, skip_hours=(0, 1, 2)) == 3 * HOUR
    assert wait(BUSY, now=MONDAY - 2 * HOUR, skip_days=(6,), skip_hours=(0,)) == 3 * HOUR
    assert wait(BUSY, skip_days=(0, 1)) == DAY


def test_backoff_grows_from_ten_minutes_to_a_day():
    for jitter in (0, 0.5, 0.999):
        waits = [backoff(failures, jitter) for failures in (0, 1, 2, 5, 9, 100_000)]
        assert waits == sorted(waits)
        assert 10 * MINUTE <= waits[0] < 15 * MINUTE
        assert 19 * HOUR < waits[-1] <= DAY


@pytest.mark.parametrize(
    ("rhythm", "hints", "words"),
    [
        (Rhythm(), PollingHints(), "No dated post has been seen yet"),
        (BUSY, PollingHints(min_interval=3 * HOUR), "about 3 hours, as its feed asks"),
        (BUSY, PollingHints(), "about 10 minutes, the shortest wait allowed"),
        (AT_NINE, PollingHints(), "is hot, with a post expected about every 25 hours"),
    ],
)
def test_the_explanation_names_the_cause(rhythm, hints, words):
    assert words in explain(rhythm, MONDAY, scale=40, hints=hints)
