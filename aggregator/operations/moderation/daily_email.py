"""Sends the daily email that lists what needs a decision. It is plain text, and its subject quotes no feed."""

import logging
import re
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail

from aggregator.core.text import clean_line
from aggregator.operations.moderation import decisions
from aggregator.store import job_state
from aggregator.store.origin import site_origin

logger = logging.getLogger(__name__)

JOB = "digest"
RETRY_INTERVAL = timedelta(minutes=30)
SEND_INTERVAL = timedelta(days=1)
MAX_DECISIONS_PER_GROUP = 20
# A mail program makes a link of any text that has one of these.
LINK_PUNCTUATION = re.compile(r"://|(?<=\w)\.(?=[^\W\d]{2})")


def send_if_due() -> None:
    """Sends the email if something waits and none was sent in the last day.

    The job is held for the whole day only once the email has gone, so a failed send or a killed worker is retried soon.
    """
    if not settings.DIGEST_TO or not job_state.acquire(JOB, RETRY_INTERVAL, longest_hold=SEND_INTERVAL):
        return
    groups = decisions.waiting(MAX_DECISIONS_PER_GROUP)
    if not groups:
        return
    count = sum(group.count for group in groups)
    things_need = "thing needs" if count == 1 else "things need"
    subject = f"{settings.SITE_NAME}: {count:,} {things_need} a decision"
    try:
        send_mail(clean_line(subject), "\n".join(_lines(groups)), None, list(settings.DIGEST_TO))
    except OSError as error:
        logger.warning("The daily email could not be sent, and will be tried again: %s", error)
    else:
        job_state.set_lease(JOB, SEND_INTERVAL)


def _lines(groups: list[decisions.DecisionGroup]) -> Iterator[str]:
    for group in groups:
        yield f"{group.heading} ({group.count:,})"
        for decision in group.first:
            yield f"- {clean_line(decision.name)}"
            yield f"  {clean_line(decision.why)}"
            for note in decision.notes:
                yield f"    {_without_links(clean_line(note))}"
            for label, path in decision.links:
                yield f"  {label}: {site_origin()}/admin/{path}"
        if group.more:
            yield f"- and {group.more:,} more"
        yield ""
    yield f"Decide at {site_origin()}/admin/"


def _without_links(note: str) -> str:
    """Writes a.example as a[.]example, so that a stranger cannot put a link of their own beside ours."""
    return LINK_PUNCTUATION.sub(r"[\g<0>]", note)
