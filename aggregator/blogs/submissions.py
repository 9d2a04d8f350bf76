"""Strangers' requests to join.

Nothing is fetched while the stranger waits, and nothing that a poll finds is told to them, so a submission cannot be
used to learn what answers at an address.
"""

import secrets

from aggregator.blogs.adding import create
from aggregator.changelog.recording import recording
from aggregator.core.addresses import checked_address
from aggregator.core.errors import TooSoon
from aggregator.core.text import clean_line
from aggregator.models import Blog, QueueState, Submission

MOST_PENDING = 500


def submit(typed: str, contact: str = "") -> Submission:
    url = checked_address("url", typed)
    if Submission.objects.filter(status=Submission.Status.PENDING).count() >= MOST_PENDING:
        raise TooSoon(f"{MOST_PENDING} requests are already waiting for an answer.", 86400)
    with recording() as log:
        blog, _ = create(url, log, QueueState.NEW, status=Blog.Status.PENDING)
        status = Submission.Status.APPROVED if blog.is_public else Submission.Status.PENDING
        return Submission.objects.create(
            key=secrets.token_urlsafe(24), url=url, contact=clean_line(contact), blog=blog, status=status
        )
