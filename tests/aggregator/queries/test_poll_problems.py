import pytest

from aggregator.core.outbound import hosts
from aggregator.core.outbound.exchange import REASONS_BY_CURL_CODE
from aggregator.intake.ingest.quota import OVER_QUOTA
from aggregator.intake.polling.ending import PROBABLY_OUR_FAULT
from aggregator.intake.polling.failures import OUR_FAILURE
from aggregator.intake.polling.gaps import UNFILLED
from aggregator.queries.poll_problems import problem_in
from tests.support.sites import Reply, item, rss


def test_each_poll_has_the_kind_of_its_problem(blog, site, api):
    site.pages["/theirs"] = rss(item("Pills", "https://pills.example/1"), name="Pills", site="https://pills.example/")
    answers = [
        (Reply(rss(item("Rain"))), None),
        (Reply(status=404), "missing"),
        (Reply(status=403), "refused"),
        (Reply(status=502), "server_error"),
        (Reply("<!doctype html><html><body>Parked</body></html>"), "not_a_feed"),
        (Reply("Hello"), "not_a_feed"),
        (Reply(rss(item("Rain"), item("Sun"))[:-40]), "incomplete"),
        (Reply(status=302, headers={"Location": blog.url}), "other"),
        (Reply(status=410), "gone"),
        (Reply(status=301, headers={"Location": "/theirs"}), "needs_admin"),
    ]
    for answer, _ in answers:
        blog.answer(answer)
    polls = api.everything(f"blogs/{blog.id}/polls/")
    assert [poll["problem"] for poll in reversed(polls)] == [problem for _, problem in answers]


def test_libcurls_failures_are_told_apart():
    problems = [problem_in(f"{reason}: some detail.") for reason in REASONS_BY_CURL_CODE.values()]
    assert problems == ["unreachable", "insecure", "insecure", "other"]


@pytest.mark.parametrize(
    ("detail", "problem"),
    [
        (hosts.NOT_FOUND, "unreachable"),
        (hosts.NOT_PUBLIC, "unreachable"),
        (hosts.NO_LOOK_UP + PROBABLY_OUR_FAULT, "our_fault"),
        (OUR_FAILURE, "our_fault"),
        (OVER_QUOTA, "incomplete"),
        (UNFILLED, "incomplete"),
    ],
)
def test_the_rarer_problems_have_their_kinds(detail, problem):
    assert problem_in(detail) == problem
