import json
from dataclasses import asdict
from math import sqrt

import pytest

from aggregator.rules.schedule.budget import Pace, adjust
from aggregator.rules.schedule.habits import DAY, MINUTE

TICK = 10 * MINUTE
MIXED = [(5.0, 20), (0.3, 180), (0.01, 300), (0.0005, 500)]


class Site:
    """Stands for a site whose blogs make `share` of the polls that the scale plans."""

    def __init__(self, scores=MIXED):
        self.scores = scores
        self.pace = Pace()
        self.now = 1e9
        self.owed = 0.0
        self.adjust_pace(0, 16)

    def adjust_pace(self, polls, budget=16):
        self.now += TICK
        self.pace = adjust(self.pace, scores=self.scores, polls=polls, budget=budget, now=self.now)

    def run(self, days, budget=16, share=1.0):
        """Returns the polls a blog a day."""
        total = 0
        for _ in range(round(days * DAY / TICK)):
            planned = sum(count * min(max(self.pace.scale * sqrt(score), 1), 144) for score, count in self.scores)
            polls, self.owed = divmod(self.owed + share * planned * TICK / DAY, 1)
            self.adjust_pace(int(polls), budget)
            total += polls
        return total / days / sum(count for _, count in self.scores)


def test_a_pace_survives_json():
    pace = Site().pace
    assert Pace.load(json.loads(json.dumps(asdict(pace)))) == pace
    assert Pace.load({}) == Pace()


@pytest.mark.parametrize("scores", [[(0.2, 1)], MIXED, [(2.0, 1000), (0.001, 99_000)]], ids=["1", "1,000", "100,000"])
@pytest.mark.parametrize("share", [0.85, 1.15])
def test_polls_level_off_just_under_the_budget_though_the_plan_is_off(scores, share):
    site = Site(scores)
    site.run(20, share=share)
    assert 15.6 < site.run(10, share=share) <= 15.9


def test_a_new_budget_takes_effect_at_once():
    site = Site()
    site.adjust_pace(110, budget=4)
    assert site.run(0.25, budget=4) == pytest.approx(4, rel=0.03)


def test_a_bulk_import_causes_no_burst_and_no_famine():
    site = Site([(0.001, 10)])
    site.run(1)
    site.scores = [(0.001, 10), (1.0, 10_000)]
    site.adjust_pace(10_000)
    assert site.run(0.25) == pytest.approx(16, rel=0.04)


@pytest.mark.parametrize("still_ticking", [True, False])
def test_downtime_is_not_made_up_for_and_its_backlog_is_not_paid_for(still_ticking):
    site = Site()
    if still_ticking:
        site.run(3, share=0)
    else:
        site.now += 3 * DAY
    site.adjust_pace(1000)
    assert site.run(0.25) == pytest.approx(16, rel=0.04)


@pytest.mark.parametrize("budget", [0.1, 1000])
def test_a_budget_beyond_the_limits_leaves_no_mark(budget):
    site = Site()
    site.adjust_pace(110, budget)
    site.run(5, budget)
    site.adjust_pace(110)
    assert site.run(0.25) == pytest.approx(16, rel=0.04)


def test_after_weeks_of_overload_the_excess_is_small_and_brief():
    site = Site()
    site.run(20, share=0.5)
    assert site.run(1) < 16 * 1.2
    site.run(2)
    assert site.run(1) < 16.1


def test_with_no_blogs_the_scale_stays():
    assert adjust(Pace(), scores=[], polls=0, budget=16, now=1e9).scale == Pace().scale
