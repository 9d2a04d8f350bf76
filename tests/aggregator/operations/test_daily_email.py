from datetime import timedelta

from django.db.models import F

from aggregator.intake.joining.submissions import submit
from aggregator.models import Blog, Job
from aggregator.operations.moderation import daily_email
from tests.support.blogs import bare_blogs, set_fields


def run_after(**later):
    """Runs the job as if this much time had passed."""
    Job.objects.filter(name=daily_email.JOB).update(held_until=F("held_until") - timedelta(**later))
    daily_email.send_if_due()


def test_what_waits_is_sent_once_a_day(smtp):
    submit("https://new.example/feed")
    run_after()
    run_after(hours=23)
    [mail] = smtp.mails
    assert mail["To"] == "keeper@example.org"
    assert mail["Subject"] == "Blogwire: 1 thing needs a decision"
    assert "new.example" in mail.get_content()
    assert "/admin/" in mail.get_content()
    run_after(hours=1)
    assert len(smtp.mails) == 2


def test_nothing_is_sent_when_nothing_waits(smtp, blog):
    run_after()
    assert smtp.mails == []


def test_nothing_is_sent_unless_someone_is_named(smtp, settings):
    settings.DIGEST_TO = []
    submit("https://new.example/feed")
    run_after()
    assert smtp.mails == []


def test_a_failed_send_is_tried_again_within_the_day(smtp, caplog):
    submit("https://new.example/feed")
    smtp.busy = True
    run_after()
    smtp.busy = False
    run_after(minutes=1)
    assert smtp.mails == []
    assert "try later" in caplog.text
    run_after(minutes=30)
    assert len(smtp.mails) == 1


def test_text_from_a_feed_is_plain_text_and_reaches_no_header(smtp, blog):
    set_fields(Blog.objects.all(), status="gone", name="<b>කවි</b>\r\nBcc: other@example.org", last_error="<i>410</i>")
    run_after()
    [mail] = smtp.mails
    assert mail.get_content_type() == "text/plain"
    assert mail["Bcc"] is None
    assert mail["Subject"] == "Blogwire: 1 thing needs a decision"
    assert "- <b>කවි</b> Bcc: other@example.org" in mail.get_content().splitlines()


def test_a_long_list_is_cut_short_and_says_so(smtp):
    bare_blogs(Blog(name="Gone", status="gone") for _ in range(daily_email.MAX_DECISIONS_PER_GROUP + 3))
    run_after()
    assert "and 3 more" in smtp.mails[0].get_content()
