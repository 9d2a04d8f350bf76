"""Checks what an applicant is told of their request to join."""

from datetime import timedelta

import pytest
from django.utils import timezone

from aggregator.intake.polling.loop import poll_due
from aggregator.models import PollHealth, Submission
from aggregator.operations import retention
from aggregator.operations.moderation.submissions import refuse
from aggregator.store.blogs import editing
from tests.support.sites import Reply, item, page_naming, rss

FEED = rss(item("One"))


@pytest.fixture
def ask(api, site):
    """Asks to join, and returns a function that reads the request."""

    def run(path="/"):
        status_url = api.post("submissions/", {"url": site.url + path})["status_url"]
        return lambda: api.get(status_url)

    return run


def test_a_finding_has_a_code_beside_its_english(ask, site):
    site.pages["/"] = page_naming("/missing")
    request = ask()
    poll_due()
    assert request()["found"]["problem_code"] == "no_feed"
    assert request()["found"]["error"].endswith("The server answered 404 Not Found.")
    PollHealth.objects.update(last_error_code="")  # Earlier versions stored none.
    assert request()["found"]["problem_code"] == "other"


@pytest.mark.parametrize("at_first", [Reply(status=410), page_naming("/missing"), rss()])
def test_asking_again_reads_the_address_again(ask, site, at_first):
    site.pages["/"] = at_first
    first = ask()
    poll_due()
    assert first()["found"]["posts"] == []
    site.pages["/"] = FEED
    again = ask()
    assert (again()["searching"], again()["found"]) == (True, None)
    poll_due()
    assert again()["searching"] is False
    assert [post["title"] for post in again()["found"]["posts"]] == ["One"]
    assert again()["found"]["problem_code"] is None


def test_asking_again_finds_the_feed_that_the_page_names_now(ask, site):
    site.pages |= {"/": page_naming("/old"), "/old": FEED}
    ask()
    poll_due()
    site.pages |= {"/": page_naming("/new"), "/old": Reply(status=500), "/new": FEED}
    broken = ask()
    poll_due()
    assert broken()["found"]["problem_code"] == "server_error"
    mended = ask()
    poll_due()
    assert mended()["found"]["feed_url"] == f"{site.url}/new"


def test_asking_again_tries_the_new_spelling_of_an_address(ask, site):
    site.pages["/feed/"] = FEED
    ask("/feed")
    poll_due()
    again = ask("/feed/")
    poll_due()
    assert again()["found"]["name"] == "A blog"


def test_asking_again_does_not_override_a_servers_wish_that_we_wait(ask, site):
    site.pages["/"] = Reply(status=503, headers={"Retry-After": "3600"})
    ask()
    poll_due()
    again = ask()
    poll_due()
    assert len(site.requests) == 1
    assert again()["found"]["problem_code"] == "server_error"


def test_a_refusal_has_the_code_of_its_reason_and_does_not_outlast_a_new_request(ask, site):
    first = ask()
    poll_due()
    refuse(Submission.objects.get())
    assert (first()["reason"], first()["reason_code"]) == ("The server answered 404 Not Found.", "not_found")
    site.pages["/"] = FEED
    again = ask()
    poll_due()
    assert (again()["status"], again()["found"]["name"]) == ("pending", "A blog")
    retention.prune_hourly(timezone.now() + timedelta(days=91))
    assert again()["reason_code"] == "unanswered"


def test_a_member_who_left_waits_only_for_an_admin_and_restoring_answers_them(ask, own, reader):
    before_leaving = ask(own.path)
    reader.expect(204, "DELETE", f"blogs/{own.id}/")
    assert before_leaving()["blog"] is None
    again = ask(own.path)
    assert (again()["status"], again()["searching"], again()["found"]) == ("pending", False, None)
    editing.edit(own.id, status="active")
    assert (again()["status"], again()["blog"]) == ("approved", own.id)
