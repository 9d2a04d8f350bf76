"""Strangers' requests to join.

Nothing is fetched while the stranger waits. They are told afterwards what the poll found, in words that are fit for
anyone: a host that we may not reach is not told from one that does not exist.
"""

import secrets
from dataclasses import dataclass
from datetime import datetime

from aggregator.core.addresses import checked_address
from aggregator.core.errors import TooSoon
from aggregator.core.text import clean_line
from aggregator.intake.joining.adding import create
from aggregator.models import Blog, QueueState, Submission
from aggregator.store.changelog.recording import recording

MOST_PENDING = 500
SHOWN = 5


@dataclass(frozen=True)
class FoundPost:
    title: str
    url: str
    published_at: datetime | None


@dataclass(frozen=True)
class Found:
    polled_at: datetime
    feed_url: str | None
    name: str | None
    error: str | None
    posts: list[FoundPost]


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


def found_for(submission: Submission) -> Found | None:
    """None until its first poll. Nor is anything told of a blog that an admin has hidden."""
    blog = (
        Blog.objects.select_related("health")
        .exclude(status=Blog.Status.HIDDEN)
        .filter(pk=submission.blog_id or 0)
        .first()
    )
    if not blog or not blog.health.last_polled_at:
        return None
    posts = blog.posts.not_hidden().filter(kept_out_by="").order_by("-listed_at", "-pk")
    return Found(
        blog.health.last_polled_at,
        blog.public_feed_url or None,
        blog.name if blog.health.last_read_at or blog.is_public else None,
        blog.health.last_error or None,
        [FoundPost(*row) for row in posts.values_list("title", "url", "published_at")[:SHOWN]],
    )
