"""Checks the code by which an app or an email says what went wrong in a poll."""

import re
from typing import get_args

from blogwire_client import member_documents

from aggregator.core.catalogues import catalogue
from aggregator.core.problem_codes import ProblemCode
from aggregator.intake.joining.adding import add_listed
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Poll
from aggregator.people.members.problem_words import problem_in_words
from aggregator.rules.blogrolls.results import ListedBlog
from tests.support.instances import ROOT
from tests.support.sites import Raw, Reply, item, page_naming, rss


def test_each_poll_has_the_kind_of_its_problem(blog, site, api):
    site.pages["/theirs"] = rss(item("Pills", "https://pills.example/1"), name="Pills", site="https://pills.example/")
    answers = [
        (Reply(rss(item("Rain"))), None),
        (Reply(status=404), "not_found"),
        (Reply(status=403), "access_denied"),
        (Reply(status=502), "server_error"),
        (Reply("<!doctype html><html><body>Parked</body></html>"), "no_feed"),
        (Reply("Hello"), "unreadable_feed"),
        (Reply(rss(item("Rain"), item("Sun"))[:-40]), "incomplete"),
        (Reply(status=302, headers={"Location": blog.url}), "other"),
        (Raw(b""), "unreachable"),
        (Reply(status=302, headers={"Location": blog.url.replace("http:", "https:")}), "insecure"),
        (Reply(status=410), "gone"),
        (Reply(status=301, headers={"Location": "/theirs"}), "needs_admin"),
        (Reply(status=404), "needs_admin"),
    ]
    for answer, _ in answers:
        blog.answer(answer)
    polls = api.everything(f"blogs/{blog.id}/polls/")
    assert [poll["problem_code"] for poll in reversed(polls)] == [problem for _, problem in answers]
    Poll.objects.update(detail_code="")  # Earlier versions stored none.
    assert {poll["problem_code"] for poll in api.everything(f"blogs/{blog.id}/polls/")} == {None, "other"}


def test_being_led_from_a_page_to_its_feed_is_not_logged_as_a_failure(site, api):
    site.pages |= {"/": page_naming("/feed"), "/feed": rss(item("Rain"))}
    add_listed([ListedBlog(site.url)])
    poll_due()
    assert [poll["result"] for poll in api.everything(f"blogs/{Blog.objects.get().pk}/polls/")] == ["changed"]


def test_the_site_the_emails_the_client_and_the_docs_agree_on_every_code():
    script = (ROOT / "clients/web/views/findings.js").read_text()
    in_emails = {code: problem_in_words(catalogue("en"), code) for code in ProblemCode}
    assert dict(re.findall(r'(\w+): say\("(.+)"\)', script)) == in_emails
    assert list(get_args(member_documents.ProblemCode)) == list(ProblemCode)
    table = (ROOT / "docs/reference/posts.md").read_text().split("### Problem codes")[1].split("\n#")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.M) == list(ProblemCode)
