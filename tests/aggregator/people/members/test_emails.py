import re

import pytest

from aggregator.models import Job
from aggregator.people.members import emails
from tests.support.sites import Reply, ago, item


def link_in(mail):
    return re.search(r"/email/[\w-]+/", mail.get_content())[0]


def warnings_sent(smtp):
    """Runs the job that warns owners, and returns the emails that it sent."""
    Job.objects.filter(name=emails.JOB).delete()
    smtp.mails.clear()
    emails.warn_owners()
    return list(smtp.mails)


@pytest.fixture
def link(own, reader, smtp):
    assert not reader.expect(200, "PATCH", f"me/blogs/{own.id}/", {"email": "ann@mail.example"})["email_confirmed"]
    (mail,) = smtp.mails
    assert mail["To"] == "ann@mail.example"
    return link_in(mail)


def test_a_confirmed_owner_is_told_once_of_each_fault_that_lasts_three_days(own, link, client, smtp, api):
    assert b"is confirmed" in client.post(link, {"wanted": "yes"}).content
    own.answer(Reply(status=500)).set(failing_since=ago(days=2, hours=23))
    assert warnings_sent(smtp) == []
    assert api.get(f"blogs/{own.id}/")["failing_since"]
    own.set(failing_since=ago(days=3), name="Ann\r\nBcc: x@mail.example")
    smtp.busy = True
    assert warnings_sent(smtp) == []
    smtp.busy = False
    (mail,) = warnings_sent(smtp)
    assert mail["Subject"] == "Blogwire: Your feed is broken"
    assert mail["Bcc"] is None
    assert "500" in mail.get_content()
    own.poll()
    assert warnings_sent(smtp) == []
    own.publish(item("Rain")).answer(Reply(status=410)).set(failing_since=ago(days=4))
    (mail,) = warnings_sent(smtp)
    client.post(link_in(mail), {"wanted": "no"})
    own.set(failing_since=ago(days=5))
    assert warnings_sent(smtp) == []
    assert client.get(link).status_code == 404


def test_a_mailbox_that_is_gone_is_not_tried_for_ever(own, link, client, smtp):
    client.post(link, {"wanted": "yes"})
    own.set(failing_since=ago(days=3))
    for has_no_mailbox in (True, False):
        smtp.has_no_mailbox = has_no_mailbox
        assert warnings_sent(smtp) == []


def test_following_the_link_does_not_confirm_and_nor_does_an_earlier_one(own, link, client, reader, smtp):
    assert b"Confirm" in client.get(link).content
    own.set(failing_since=ago(days=9))
    assert warnings_sent(smtp) == []
    reader.expect(200, "PATCH", f"me/blogs/{own.id}/", {"email": "stranger@mail.example"})
    assert client.post(link, {"wanted": "yes"}).status_code == 404
    assert warnings_sent(smtp) == []


def test_an_address_that_is_none_or_cannot_be_written_to_is_refused(own, reader, smtp):
    path = f"me/blogs/{own.id}/"
    for address in ("ann", "a@mail.example, b@mail.example", "a@mail.example\nBcc: b@mail.example"):
        assert reader.expect(400, "PATCH", path, {"email": address})["parameter"] == "email"
    smtp.busy = True
    reader.expect(409, "PATCH", path, {"email": "ann@mail.example"})
    assert reader.get(path)["email"] is None
    assert smtp.mails == []
