"""Takes strangers' requests to join, and tells them what became of those.

Nothing is fetched while the stranger waits. They are told afterwards what the poll found, in words that are fit for
anyone: a host that we may not reach is reported just as one that does not exist.
"""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from aggregator.core.addresses import address_key, checked_address
from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon
from aggregator.core.problem_codes import ProblemCode
from aggregator.core.text import clean_line
from aggregator.intake.joining.adding import create
from aggregator.models import Blog, PollHealth, QueueState, Submission
from aggregator.models.blogs import new_submission_key
from aggregator.store.blogs.editing import checked_email_language, restart_polling
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Recorder, recording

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
    problem_code: ProblemCode | None
    posts: list[FoundPost]


@dataclass(frozen=True)
class SubmissionState:
    key: str
    url: str
    status: str
    blog: int | None
    searching: bool
    found: Found | None
    reason: str | None
    reason_code: ProblemCode | None


def submit(typed: str, contact: str = "", language: str = "") -> Submission:
    """Records a request that a blog be added. A blog that is new or still pending is polled soon."""
    url = checked_address("url", typed)
    language = checked_email_language(language)
    if Submission.objects.filter(status=Submission.Status.PENDING).count() >= MAX_PENDING_REQUESTS:
        raise TooSoon(
            f"{MAX_PENDING_REQUESTS} requests are already waiting for an answer.",
            RETRY_AFTER_SECONDS,
            Code.SUBMISSIONS_FULL,
        )
    with recording() as log:
        # The lock keeps a decision from coming between this look at the blog and the request's being stored.
        blog = Blog.objects.locked().exclude(status=Blog.REMOVED).filter(addresses__key=address_key(url)).first()
        if blog:
            _start_afresh(blog, url, log)
        else:
            blog, _ = create(url, log, QueueState.NEW, status=Blog.Status.PENDING)
        status = Submission.Status.APPROVED if blog.is_public else Submission.Status.PENDING
        return Submission.objects.create(
            key=new_submission_key(), url=url, contact=clean_line(contact), language=language, blog=blog, status=status
        )


def _start_afresh(blog: Blog, url: str, log: Recorder) -> None:
    """Has a locked blog that is still pending polled again, since whoever asks again has often mended something."""
    if blog.status != Blog.Status.PENDING or not blog.health.last_polled_at:
        return
    if blog.health.problem_code:
        # The address may now be spelled rightly, as with https, or be a page that now names another feed.
        save_changes(blog, log, feed_url=url)
        blog.health.address_is_untried = True
        blog.health.save(update_fields=["address_is_untried"])
    restart_polling(blog, blog.status)


def state_of(submission: Submission) -> SubmissionState:
    """Describes a request to join to whoever holds its key. A hidden blog is not polled, and nothing of it is told."""
    blogs = Blog.objects.with_polling_state().defer("memory__last_entries").exclude(status=Blog.Status.HIDDEN)
    blog = blogs.filter(pk=submission.blog_id).first() if submission.blog_id else None
    is_member = submission.status == Submission.Status.APPROVED and blog is not None and blog.is_public
    is_searching = blog is not None and _awaits_a_poll(blog, submission)
    has_reason = submission.status == Submission.Status.REFUSED and submission.reason
    return SubmissionState(
        key=submission.key,
        url=submission.url,
        status=submission.status,
        blog=submission.blog_id if is_member else None,
        searching=is_searching,
        found=_found_by_last_poll(blog) if blog and not is_searching else None,
        reason=submission.reason if has_reason else None,
        reason_code=ProblemCode(submission.reason_code) if has_reason and submission.reason_code else None,
    )


def _awaits_a_poll(blog: Blog, submission: Submission) -> bool:
    """Returns whether the poll that will give this request its finding is still to end."""
    health = blog.health
    if blog.status in Blog.UNPOLLED:
        return False
    if not health.last_polled_at or health.last_error == PollHealth.FEED_IS_NEXT:
        return True
    if blog.status != Blog.Status.PENDING or health.last_polled_at >= submission.created_at:
        return False
    # A server that has asked us to wait is not polled soon, so its earlier answer is the finding.
    is_due = blog.queue.due_at is not None and blog.queue.due_at <= timezone.now()
    return is_due or blog.queue.state == QueueState.LEASED


def _found_by_last_poll(blog: Blog) -> Found | None:
    if not blog.health.last_polled_at:
        return None
    posts = blog.posts.showable().order_by("-listed_at", "-pk")[:MAX_POSTS_SHOWN]
    # Until its feed has been read, a pending blog is only named after its host.
    has_own_name = blog.health.last_read_at is not None or blog.is_public
    return Found(
        polled_at=blog.health.last_polled_at,
        feed_url=blog.public_feed_url or None,
        name=blog.name if has_own_name else None,
        error=blog.health.last_error or None,
        problem_code=blog.health.problem_code,
        posts=[FoundPost(*row) for row in posts.values_list("title", "url", "published_at")],
    )
