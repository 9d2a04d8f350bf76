"""Checks who is emailed the answer to a request to join, and what the email says."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from aggregator.core.catalogues import catalogue
from aggregator.intake.joining.adding import add_by_address, add_listed
from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Submission
from aggregator.operations import retention
from aggregator.operations.moderation.submissions import approve, refuse, told_in_words
from aggregator.people.members import applicants
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.store.blogs import editing, removing
from aggregator.store.blogs.answering import email_in
from tests.support.sites import item, page_naming, rss

ANN = "ann@mail.example"
ACCEPTED = "Blogwire: Your blog has been accepted"
REFUSED = "Blogwire: Your request was not accepted"


def sent(smtp):
    """Runs the job, and returns the emails that it sent."""
    smtp.mails.clear()
    applicants.tell_applicants()
    return list(smtp.mails)


def subjects(smtp):
    return [mail["Subject"] for mail in sent(smtp)]


def let_time_pass():
    Submission.objects.filter(email_state="due").update(email_at=timezone.now())


def told(request):
    return told_in_words(Submission.objects.get(pk=request.pk))


@pytest.fixture
def asked(smtp, site):
    site.pages["/feed"] = rss(item("One"), name="Buy pills")
    return submit(f"{site.url}/feed", f"Buy pills <{ANN}>")


DECISIONS = {
    "approve": (lambda request, staff: approve(request), ACCEPTED),
    "patch": (lambda request, staff: staff.call("PATCH", f"blogs/{request.blog_id}/", {"status": "active"}), ACCEPTED),
    "add": (lambda request, staff: add_by_address(request.url), ACCEPTED),
    "list": (lambda request, staff: add_listed([ListedBlog(request.url)]), ACCEPTED),
    "refuse": (lambda request, staff: refuse(request), REFUSED),
    "hide": (lambda request, staff: editing.edit(request.blog_id, status="hidden"), REFUSED),
    "remove": (lambda request, staff: removing.remove(request.blog_id), REFUSED),
}


@pytest.mark.parametrize("way", DECISIONS)
def test_each_way_of_deciding_is_told_once_in_none_of_the_applicants_words(asked, smtp, staff, site, way):
    decide, subject = DECISIONS[way]
    poll_due()
    assert sent(smtp) == []
    decide(asked, staff)
    (mail,) = sent(smtp)
    assert (mail["To"], mail["Subject"]) == (ANN, subject)
    assert "pills" not in mail.get_content()
    assert site.url not in mail.get_content()
    assert told(asked) == "Emailed"
    decide(asked, staff)
    assert sent(smtp) == []


@pytest.mark.parametrize("through", ["rest", "graphql"])
def test_the_email_and_its_links_are_in_the_language_of_the_request(smtp, api, site, settings, through):
    settings.SITE_URL = "https://hill.example/"
    if through == "rest":
        api.post("submissions/", {"url": site.url, "contact": ANN, "language": "si-LK"})
    else:
        api.graphql(f'mutation {{ submitBlog(url: "{site.url}", contact: "{ANN}", language: "si") {{ key }} }}')
    request = Submission.objects.get()
    approve(request)
    (mail,) = sent(smtp)
    assert mail["Subject"].strip() == "Blogwire: " + catalogue("si").phrases["Your blog has been accepted"]
    links = [f"https://hill.example/?{view}={request.blog_id}&lang=si" for view in ("blog", "own")]
    assert re.findall(r"http\S+", mail.get_content()) == links


def test_a_language_without_a_catalogue_gives_the_sites_and_nonsense_is_refused(smtp, api, site):
    assert api.post("submissions/", {"url": site.url, "language": "<b>"}, 400)["code"] == "invalid_language"
    approve(submit(site.url, ANN, "fr"))
    assert subjects(smtp) == [ACCEPTED]


def test_a_refusal_quotes_the_admin_but_not_the_feeds_error(asked, smtp, site):
    refuse(asked, "We list only poetry.")
    (mail,) = sent(smtp)
    assert "The admin wrote: We list only poetry." in mail.get_content()
    site.pages["/"] = page_naming("/buy-pills")
    again = submit(site.url, ANN)
    poll_due()
    refuse(again)
    assert "buy-pills" in Submission.objects.get(pk=again.pk).reason
    (mail,) = sent(smtp)
    assert "pills" not in mail.get_content()
    assert f"?request={again.key}" in mail.get_content()


def test_nothing_is_sent_without_a_decision_by_staff(smtp, blog, site):
    blog.publish(item("One"))
    site.pages["/"] = page_naming(blog.path)
    for url in (blog.url, site.url, f"{site.url}/never-answered"):
        submit(url, ANN)
    poll_due()
    retention.prune_hourly(timezone.now() + timedelta(days=91))
    assert [request.status for request in Submission.objects.order_by("pk")] == ["approved", "approved", "refused"]
    assert sent(smtp) == []


def test_adding_the_feed_of_a_home_page_that_asked_is_a_decision(smtp, site):
    site.pages |= {"/": page_naming("/feed"), "/feed": rss(item("One"))}
    submit(site.url, ANN)
    add_listed([ListedBlog(f"{site.url}/feed")])
    poll_due()
    assert subjects(smtp) == [ACCEPTED]


def test_a_waiting_request_cannot_be_pointed_at_a_new_member(smtp, site, member):
    request = submit(f"{site.url}/parked", ANN)
    poll_due()
    site.pages["/parked"] = page_naming(member().publish(item("One")).path)
    submit(request.url, ANN)
    poll_due()
    assert Submission.objects.get(pk=request.pk).status == "approved"
    assert sent(smtp) == []


def test_one_decision_reaches_three_addresses_once_each(asked, smtp):
    for address in (ANN.upper(), "@bo@social.example", *(f"{name}@mail.example" for name in "bcdef")):
        last = submit(asked.url, address)
    approve(asked)
    assert sorted(mail["To"].lower() for mail in sent(smtp)) == [ANN, "b@mail.example", "c@mail.example"]
    assert told(last) == "Not emailed"


def test_refusing_much_spam_does_not_flood_the_address_that_it_names(smtp, site):
    for number in range(5):
        refuse(submit(f"{site.url}/{number}", ANN))
    assert len(sent(smtp)) == 3


def test_a_temporary_failure_is_tried_again_later_but_not_for_ever(asked, smtp, site):
    approve(asked)
    smtp.busy = True
    assert sent(smtp) == []
    smtp.busy = False
    assert sent(smtp) == []
    assert told(asked) == "Not yet: the email will be tried again"
    let_time_pass()
    assert subjects(smtp) == [ACCEPTED]

    unlucky = submit(f"{site.url}/other", ANN)
    approve(unlucky)
    smtp.busy = True
    for _ in range(applicants.MAX_ATTEMPTS):
        let_time_pass()
        sent(smtp)
    assert told(unlucky) == "No: the email could not be sent"


def test_a_missing_mailbox_is_not_tried_again(asked, smtp):
    approve(asked)
    smtp.has_no_mailbox = True
    sent(smtp)
    assert told(asked) == "No: the email could not be sent"


def test_two_workers_that_both_saw_the_emails_send_each_once(asked, smtp, site, monkeypatch):
    approve(asked)
    approve(submit(f"{site.url}/other", "bo@mail.example"))
    send = applicants.send

    def send_while_another_worker_runs(*email):
        monkeypatch.setattr(applicants, "send", send)
        applicants.tell_applicants()
        return send(*email)

    monkeypatch.setattr(applicants, "send", send_while_another_worker_runs)
    assert [mail["To"] for mail in sent(smtp)] == ["bo@mail.example", ANN]


def test_an_email_whose_worker_was_killed_is_sent_when_its_lease_ends(asked, smtp, monkeypatch):
    def die(*email):
        raise SystemExit

    approve(asked)
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(applicants, "send", die)
        applicants.tell_applicants()
    assert sent(smtp) == []
    let_time_pass()
    assert subjects(smtp) == [ACCEPTED]


def test_an_answer_that_is_undone_before_it_goes_is_not_sent(asked, smtp):
    editing.edit(asked.blog_id, status="hidden")
    editing.edit(asked.blog_id, status="pending")
    assert sent(smtp) == []
    editing.edit(asked.blog_id, status="active")
    editing.edit(asked.blog_id, status="hidden")
    assert sent(smtp) == []


def test_a_request_that_an_earlier_version_answered_is_never_emailed(smtp, blog):
    Submission.objects.create(key="old", url=blog.url, contact=ANN, blog_id=blog.id, status="approved")
    editing.edit(blog.id, status="hidden")
    editing.edit(blog.id, status="active")
    assert sent(smtp) == []


def test_only_a_plain_mailbox_is_taken_from_the_contact():
    for contact in (ANN, f"Ann <{ANN}>", f"write to {ANN}.", f"mailto:{ANN}", f"{ANN}, bo@mail.example"):
        assert email_in(contact) == ANN
    for contact in (
        "077 123 4567",
        "@ann@social.example",
        "https://social.example/@ann@other.example",
        "root@localhost",
        "ann@127.0.0.1",
        "bo%other.example@mail.example",
        "=?utf-8?q?bo=40other.example?=@mail.example",
    ):
        assert email_in(contact) == "", contact
