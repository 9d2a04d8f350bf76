from datetime import timedelta

from django.db.models import F

from aggregator.intake.joining.submissions import submit
from aggregator.models import Blog, Job
from aggregator.operations.moderation import daily_email
from tests.support.blogs import bare_blogs, set_fields


def tick(**later):
    Job.objects.filter(name=daily_email.JOB).update(held_until=F("held_until") - timedelta(**later))
    daily_email.send_if_due()


def test_what_waits_is_sent_once_a_day(smtp):
    submit("https://new.example/feed")
    tick()
    tick(hours=23)
    [mail] = smtp.mails
    assert (mail["To"], mail["Subject"]) == ("keeper@example.org", "Blogwire: 1 thing needs a decision")
    assert "new.example" in mail.get_content()
    assert "/admin/" in mail.get_content()
    tick(hours=1)
    assert len(smtp.mails) == 2


def test_nothing_is_sent_when_nothing_waits(smtp, blog):
    tick()
    assert smtp.mails == []


def test_nothing_is_sent_unless_someone_is_named(smtp, settings):
    settings.DIGEST_TO = []
    submit("https://new.example/feed")
    tick()
    assert smtp.mails == []


def test_a_failed_send_is_tried_again_within_the_day(smtp, caplog):
    submit("https://new.example/feed")
    smtp.busy = True
    tick()
    smtp.busy = False
    tick(minutes=1)
    assert smtp.mails == []
    assert "try later" in caplog.text
    tick(minutes=30)
    assert len(smtp.mails) == 1


def test_text_from_a_feed_is_plain_text_and_reaches_no_header(smtp, blog):
    set_fields(Blog.objects.all(), status="gone", name="<b>කවි</b>\r\nBcc: other@example.org", last_error="<i>410</i>")
    tick()
    [mail] = smtp.mails
    assert (mail.get_content_type(), mail["Bcc"]) == ("text/plain", None)
    assert mail["Subject"] == "Blogwire: 1 thing needs a decision"
    assert "- <b>කවි</b> Bcc: other@example.org" in mail.get_content().splitlines()


def test_a_long_list_is_cut_short_and_says_so(smtp):
    bare_blogs(Blog(name="Gone", status="gone") for _ in range(daily_email.SHOWN + 3))
    tick()
    assert "and 3 more" in smtp.mails[0].get_content()
