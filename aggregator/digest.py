"""The daily email that lists what needs a decision. It is plain text, and its subject quotes no feed."""

import logging
from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail

from aggregator import decisions, jobs, site

logger = logging.getLogger(__name__)

JOB = "digest"
LOOK_AGAIN = timedelta(minutes=30)
DAY = timedelta(days=1)
SHOWN = 20


def send_if_due() -> None:
    """The turn is short until the email has gone, so a failed send or a killed worker does not cost the day."""
    if not settings.DIGEST_TO or not jobs.take_turn(JOB, LOOK_AGAIN, longest_hold=DAY):
        return
    if not (matters := decisions.waiting(SHOWN)):
        return
    count = sum(matter.count for matter in matters)
    subject = f"{settings.SITE_NAME}: {count:,} {'thing needs' if count == 1 else 'things need'} a decision"
    try:
        send_mail(_one_line(subject), "\n".join(_lines(matters)), None, list(settings.DIGEST_TO))
    except OSError as error:
        logger.warning("The daily email could not be sent, and will be tried again: %s", error)
    else:
        jobs.hold(JOB, DAY)


def _lines(matters: list[decisions.Matter]) -> Iterator[str]:
    for matter in matters:
        yield f"{matter.heading} ({matter.count:,})"
        for case in matter.cases:
            yield f"- {_one_line(case.name)}"
            yield f"  {_one_line(case.why)}"
        if matter.more:
            yield f"- and {matter.more:,} more"
        yield ""
    yield f"Decide at {site.origin()}/admin/"


def _one_line(text: str) -> str:
    return " ".join(text.split())
