from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from aggregator.intake.polling.loop import poll_due
from aggregator.store.credentials import new_reader
from tests.support.api import Api
from tests.support.owners import link_in, warnings_sent
from tests.support.sites import Reply, ago, item, rss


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


def test_a_second_tap_on_confirm_finds_no_button_and_deletes_nothing(own, link, client, reader):
    for page in (client.post(link, {"wanted": "yes"}), client.post(link, {"wanted": "yes"}), client.get(link)):
        assert "<button" not in page.text
        assert 'href="?stop=yes' in page.text
    assert 'value="no"' in client.get(f"{link}?stop=yes").text
    assert reader.get(f"me/blogs/{own.id}/")["email_confirmed"]


def test_saving_an_address_twice_leaves_its_first_link_working(own, link, client, reader):
    reader.expect(200, "PATCH", f"me/blogs/{own.id}/", {"email": "ann@mail.example"})
    client.post(link, {"wanted": "yes"})
    assert reader.get(f"me/blogs/{own.id}/")["email_confirmed"]


@pytest.mark.parametrize(("status", "promise"), [(500, "We keep trying"), (410, "We have stopped reading")])
def test_a_warning_promises_only_the_polls_that_will_come(own, confirmed, smtp, reader, settings, status, promise):
    settings.SITE_URL = "https://blogs.example/"
    own.answer(Reply(status=status)).set(failing_since=ago(days=3))
    (mail,) = warnings_sent(smtp)
    assert promise in mail.get_content()
    assert f"https://blogs.example/?own={own.id}" in mail.get_content()
    own.site.pages[own.path] = rss(item("Rain"), item("Sun"), item("Back"))
    reader.post(f"blogs/{own.id}/refresh/", None, 202)
    poll_due()
    assert "Back" in own.titles


def test_emails_and_their_page_are_in_the_owners_language_with_the_sites_days(own, reader, client, smtp, settings):
    settings.SITE_TIME_ZONE = ZoneInfo("Asia/Colombo")
    reader.graphql(f'mutation {{ editOwnBlog(id: {own.id}, email: "a@mail.example", language: "si-LK") {{ blog }} }}')
    (mail,) = smtp.mails
    link = link_in(mail)
    assert mail["Subject"].strip() == "Blogwire: ඔබේ ලිපිනය තහවුරු කරන්න"
    assert '<html lang="si"' in client.get(link).text
    assert "තහවුරු කර ඇත" in client.post(link, {"wanted": "yes"}).text
    own.answer(Reply(status=404)).set(failing_since=datetime(2020, 11, 30, 20, tzinfo=UTC))
    (mail,) = warnings_sent(smtp)
    assert "2020 දෙසැම්බර් 1 සිට" in mail.get_content()
    assert "අපට ලබා දුන් ලිපිනයේ කිසිවක් නැත." in mail.get_content()
    client.post(link, {"wanted": "no"})
    assert "මෙම සබැඳිය" in client.get(link).text


def test_a_language_with_no_catalogue_gets_the_sites_and_a_malformed_one_is_refused(own, reader, smtp, settings):
    settings.SITE_LANGUAGE = "ta"
    path = f"me/blogs/{own.id}/"
    assert reader.expect(400, "PATCH", path, {"email": "a@mail.example", "language": "?"})["code"] == "invalid_language"
    assert reader.expect(200, "PATCH", path, {"email": "a@mail.example", "language": "fi"})["language"] == "fi"
    assert [mail["Subject"].strip() for mail in smtp.mails] == ["Blogwire: உங்கள் முகவரியை உறுதிப்படுத்துங்கள்"]


def test_a_claim_that_was_lost_to_a_new_proof_gets_no_mail_though_the_home_page_is_down(own, confirmed, prove, smtp):
    own.site.pages["/"] = Reply(status=500)
    prove(own.set(url=own.site.url, chosen=["url"]), item("Rain"), by=Api(new_reader()))
    own.set(failing_since=ago(days=3))
    assert warnings_sent(smtp) == []


@pytest.fixture
def new_browser(own, reader):
    """Proves the blog again, with a proof that stands beside the first."""
    again = Api(new_reader())
    proofs = [reader.get(f"me/blogs/{own.id}/")["proof"], again.post("me/blogs/", {"blog": own.id})["proof"]]
    own.publish(item("Rain"), head=f"<description>{' '.join(proofs)}</description>")
    assert again.post("me/blogs/", {"blog": own.id}, 200)["other_owners"] == 1
    return again


def test_an_owner_ends_a_lost_claim_by_removing_its_proof_later(own, confirmed, new_browser, smtp):
    proof = new_browser.get(f"me/blogs/{own.id}/")["proof"]
    own.publish(item("Rain"), head=f"<description>{proof}</description>").set(failing_since=ago(days=3))
    assert new_browser.post("me/blogs/", {"blog": own.id}, 200)["other_owners"] == 0
    assert warnings_sent(smtp) == []


@pytest.mark.parametrize("replacement", ["", "other@mail.example"])
@pytest.mark.parametrize("is_confirmed", [True, False])
def test_giving_up_a_confirmed_address_takes_it_from_every_claim_to_the_blog(
    own, confirmed, new_browser, client, smtp, is_confirmed, replacement
):
    path = f"me/blogs/{own.id}/"
    new_browser.expect(200, "PATCH", path, {"email": "Ann@mail.example"})
    if is_confirmed:
        client.post(link_in(smtp.mails[-1]), {"wanted": "yes"})
    new_browser.expect(200, "PATCH", path, {"email": replacement})
    own.set(failing_since=ago(days=3))
    assert len(warnings_sent(smtp)) == (0 if is_confirmed else 1)
