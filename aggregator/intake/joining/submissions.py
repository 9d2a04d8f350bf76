"""Takes strangers' requests to join, and tells them what became of those.

Nothing is fetched while the stranger waits. They are told afterwards what the poll found, in words that are fit for
anyone: a host that we may not reach is reported just as one that does not exist.
"""

from dataclasses import dataclass
from datetime import datetime

from aggregator.core.addresses import checked_address
from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon
from aggregator.core.text import clean_line
from aggregator.intake.joining.adding import create
from aggregator.models import Blog, PollHealth, QueueState, Submission
from aggregator.models.blogs import new_submission_key
from aggregator.store.changelog.recording import recording

MAX_PENDING_REQUESTS = 500
RETRY_AFTER_SECONDS = 86400
MAX_POSTS_SHOWN = 5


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


@dataclass(frozen=True)
class SubmissionState:
    key: str
    url: str
    status: str
    blog: int | None
    found: Found | None
    reason: str | None


def submit(typed: str, contact: str = "") -> Submission:
    """Records a request that a blog be added. A blog that is new is created as pending, and is polled soon."""
    url = checked_address("url", typed)
    if Submission.objects.filter(status=Submission.Status.PENDING).count() >= MAX_PENDING_REQUESTS:
        raise TooSoon(
            f"{MAX_PENDING_REQUESTS} requests are already waiting for an answer.",
            RETRY_AFTER_SECONDS,
            Code.SUBMISSIONS_FULL,
        )
    with recording() as log:
        blog, _ = create(url, log, QueueState.NEW, status=Blog.Status.PENDING)
        status = Submission.Status.APPROVED if blog.is_public else Submission.Status.PENDING
        return Submission.objects.create(
            key=new_submission_key(), url=url, contact=clean_line(contact), blog=blog, status=status
        )


def state_of(submission: Submission) -> SubmissionState:
    """Describes a request to join to whoever holds its key."""
    is_refused = submission.status == Submission.Status.REFUSED
    return SubmissionState(
        key=submission.key,
        url=submission.url,
        status=submission.status,
        blog=submission.blog_id if submission.status == Submission.Status.APPROVED else None,
        found=found_for(submission),
        reason=submission.reason if is_refused and submission.reason else None,
    )


def found_for(submission: Submission) -> Found | None:
    """Returns what polling found at a request's address.

    It returns None until polling has an outcome, and for a blog that an admin has hidden.
    """
    if submission.blog_id is None:
        return None
    blog = Blog.objects.select_related("health").filter(pk=submission.blog_id).first()
    if blog is None or blog.status == Blog.Status.HIDDEN or not blog.health.last_polled_at:
        return None
    if blog.health.last_error == PollHealth.FEED_IS_NEXT:
        # Clients stop asking once they are told anything, so they would be left with an error that is about to pass.
        return None
    posts = blog.posts.showable().order_by("-listed_at", "-pk")[:MAX_POSTS_SHOWN]
    # Until its feed has been read, a pending blog is only named after its host.
    has_own_name = blog.health.last_read_at is not None or blog.is_public
    return Found(
        polled_at=blog.health.last_polled_at,
        feed_url=blog.public_feed_url or None,
        name=blog.name if has_own_name else None,
        error=blog.health.last_error or None,
        posts=[FoundPost(*row) for row in posts.values_list("title", "url", "published_at")],
    )
