import json
from datetime import UTC, datetime
from itertools import pairwise
from random import Random

import pytest
from django.core.management import CommandError, call_command

from aggregator.rules.schedule.habits import DAY, HOUR, MINUTE
from aggregator.rules.schedule.simulation import SimulationResult, blogwire_polls, measure, miniflux_polls, simulate

START = datetime(2026, 3, 2, tzinfo=UTC).timestamp()
END = START + 28 * DAY


def community():
    """Returns the history of twelve blogs, from daily to almost silent, each with its own time of day."""
    random = Random(1)
    return [
        [
            START + day * DAY + (2 * blog + random.uniform(0, 2)) * HOUR
            for day in range(-60, 28)
            if day == -60 or random.random() < 0.6**blog
        ]
        for blog in range(12)
    ]


@pytest.mark.parametrize("budget", [4, 16, 24])
def test_blogwire_halves_round_robins_delay_just_under_the_budget(budget):
    results = simulate(community(), START, END, budget)
    assert 0.95 * budget < results["blogwire"].polls_per_blog_per_day <= budget
    assert results["blogwire"].mean_delay_minutes < results["round_robin"].mean_delay_minutes / 2


def test_no_poll_depends_on_a_post_that_has_not_been_found():
    history = community()
    moment = START + 3 * DAY + 20 * MINUTE
    rewritten = [[post for post in posts if post < moment] + [moment + n * HOUR for n in range(9)] for posts in history]
    replays = [blogwire_polls(version, START, START + 5 * DAY, 16) for version in (history, rewritten)]
    for polls, other_polls in zip(*replays, strict=True):
        up_to_discovery = sum(poll < moment for poll in polls) + 1
        assert polls[:up_to_discovery] == other_polls[:up_to_discovery]
        assert polls != other_polls


def test_a_delay_runs_to_the_next_poll_even_past_the_end_and_a_first_post_has_none():
    posts = [DAY, DAY + 50 * MINUTE, 2 * DAY - 10 * MINUTE, 2 * DAY]
    polls = [DAY + HOUR, DAY + 2 * HOUR, 2 * DAY + 20 * MINUTE]
    assert measure([posts], [polls], 0, 2 * DAY) == SimulationResult(2, 20, 30, 30)


@pytest.mark.parametrize(("gap", "interval"), [(60, 5 * MINUTE), (3 * HOUR, 3 * HOUR), (30 * DAY, DAY)])
def test_minifluxs_rule_follows_last_weeks_mean_gap_within_its_limits(gap, interval):
    polls = miniflux_polls([START - 2 * gap, START - gap, START], START, START + 2 * DAY)
    assert {after - before for before, after in pairwise(polls)} == {interval}


CLEAN = "blog,published_utc\na,2026-03-01T09:00:00Z\na,2026-03-02T09:30:00Z\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *options, encoding="utf-8"):
        file = tmp_path / "history.csv"
        file.write_bytes(text.encode(encoding))
        call_command("simulate", str(file), "--from", "2026-03-01", "--to", "2026-03-04", *options)
        return capsys.readouterr().out

    return run


def test_the_command_prints_a_table_or_json(run):
    assert "Round robin" in run(CLEAN)
    results = json.loads(run(CLEAN, "--json"))
    assert list(results) == ["blogwire", "round_robin", "miniflux"]
    assert results["miniflux"]["mean_delay_minutes"] == 23.5 * 60


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";") + ";\n\n",
        'Posts\n\n"Published UTC",Note,Blog\n2026-03-02 09:30,"x, y",a\n2026-03-01T14:30+05:30,,a',
    ],
    ids=["Windows", "semicolons", "edited in a spreadsheet"],
)
def test_a_file_saved_another_way_gives_the_same_result(run, text):
    assert run(text) == run(CLEAN)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "a,03/02/2026\n", [], "line 4: '03/02/2026' is not a date"),
        (CLEAN + "a\n", [], "line 4: '' is not a date"),
        (CLEAN + ",2026-03-02\n", [], "line 4: the blog is missing"),
        (CLEAN + "café,2026-03-02\n", [], "line 4: this is not UTF-8"),
        ("a,2026-03-02\n", [], "line 1: expected the header"),
        ("blog,published_utc\n", [], "holds no posts"),
        (CLEAN, ["--from", "March"], "'March' is not a date"),
        (CLEAN, ["--from", "2026-04-01"], "--to must be later"),
        (CLEAN, ["--from", "2026-03-03"], "No post falls between"),
        (CLEAN, ["--budget", "nan"], "--budget must be from 1"),
    ],
)
def test_bad_input_gets_a_plain_error(run, text, options, message):
    with pytest.raises(CommandError, match=message):
        run(text, *options, encoding="cp1252")
