import json
from dataclasses import asdict

import pytest

from aggregator.rules.schedule.habits import DAY, EVEN_DAY, HOUR, MINUTE
from aggregator.rules.schedule.rhythm import MAX_POSTS_KEPT, Rhythm, activity_score, expected_rate, learn, tier

MONDAY = 1_767_571_200  # This is 2026-01-05, at midnight.
NOW = MONDAY + 9 * HOUR


def every(gap, count, until=NOW):
    return learn(Rhythm(), [until - n * gap for n in range(count)], NOW)


def test_a_blog_with_no_history_is_dormant():
    assert Rhythm.load({}) == learn(Rhythm(), [], NOW) == Rhythm()
    assert tier(activity_score(Rhythm(), NOW)) == "dormant"


def test_a_rhythm_survives_json_and_stays_small():
    rhythm = every(DAY, 1000)
    stored = json.dumps(asdict(rhythm))
    assert Rhythm.load(json.loads(stored)) == rhythm
    assert len(stored) < 1500


@pytest.mark.parametrize("posts_a_day", [0.1, 1, 24])
def test_the_score_is_expected_posts_a_day(posts_a_day):
    gap = DAY / posts_a_day
    assert activity_score(every(gap, MAX_POSTS_KEPT), NOW + gap / 2) == pytest.approx(posts_a_day, rel=0.1)


@pytest.mark.parametrize(("days", "expected"), [(1 / 24, "hot"), (1, "hot"), (5, "active"), (40, "quiet")])
def test_the_twenty_posts_of_a_first_import_give_the_right_tier(days, expected):
    assert tier(activity_score(every(days * DAY, 20), NOW + days * DAY / 2)) == expected


def test_silence_takes_a_blog_down_through_the_tiers():
    rhythm = every(DAY, MAX_POSTS_KEPT)
    tiers = [tier(activity_score(rhythm, NOW + days * DAY)) for days in (0, 30, 200, 1000)]
    assert tiers == ["hot", "active", "quiet", "dormant"]


@pytest.mark.parametrize("posted", [NOW, MONDAY], ids=["timed", "date only"])
def test_one_new_post_lifts_a_dormant_blog_at_once(posted):
    asleep = every(DAY, 20, until=NOW - 2000 * DAY)
    assert tier(activity_score(asleep, NOW)) == "dormant"
    assert tier(activity_score(learn(asleep, [posted], NOW), NOW)) == "quiet"


def test_the_order_in_which_posts_are_found_does_not_matter():
    first = NOW - 9 * DAY
    second = NOW - 5 * HOUR
    third = NOW
    assert learn(learn(Rhythm(), [third, first], NOW), [second], NOW) == learn(Rhythm(), [first, second, third], NOW)


@pytest.mark.parametrize("gap", [0, 1])
def test_a_burst_counts_as_one_post(gap):
    assert len(every(gap, 200).posts) == 1


def test_dates_without_times_teach_no_hour_or_minute():
    rhythm = every(DAY, 30, until=MONDAY)
    assert rhythm.hours == EVEN_DAY
    assert rhythm.minutes == ()


def test_a_blog_that_posts_once_a_day_is_expected_to_rest_afterwards():
    rhythm = every(DAY, 30)
    assert expected_rate(rhythm, NOW + HOUR) < expected_rate(rhythm, NOW + 23 * HOUR) / 2


def test_a_blog_that_posts_in_pairs_is_expected_to_post_again():
    rhythm = learn(every(7 * DAY, 20), [NOW - 7 * DAY * week - HOUR for week in range(20)], NOW)
    assert expected_rate(rhythm, NOW + HOUR) > activity_score(rhythm, NOW + HOUR)


def test_a_usual_minute_may_straddle_the_hour():
    rhythm = learn(Rhythm(), [NOW - day * DAY + (day % 3 - 1) * MINUTE for day in range(1, 20)], NOW)
    assert [second for second, _ in rhythm.minutes] == [MINUTE]
