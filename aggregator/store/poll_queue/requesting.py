"""Asks for a blog to be polled ahead of its schedule."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, TooSoon
from aggregator.models import Blog, QueueEntry, QueueState
from aggregator.store.changelog.recording import recording

REFRESH_GAP = timedelta(minutes=5)
BLOGS_PER_QUERY = 2000


def poll_now(blogs: QuerySet[Blog], state: QueueState = QueueState.ORDERED) -> None:
    """Makes these blogs due. One that is being polled gets one more poll, since this one may have missed the news.

    Only an order from staff overrides a server's `Retry-After`.
    """
    with recording():
        now = timezone.now()
        ids = list(blogs.exclude(status__in=Blog.UNPOLLED).order_by("pk").values_list("pk", flat=True))
        for start in range(0, len(ids), BLOGS_PER_QUERY):
            entries = QueueEntry.objects.filter(pk__in=ids[start : start + BLOGS_PER_QUERY])
            list(entries.select_for_update().order_by("pk").values_list("pk"))  # locks them in order
            entries.leased(now).update(poll_again=True)
            free = entries.exclude(state=QueueState.LEASED, lease_ends_at__gt=now)
            if state != QueueState.ORDERED:
                free = free.exclude(retry_after__gt=now)
            free.update(state=state, due_at=now)


def make_all_due() -> None:
    """Makes every blog due, except those that said 410 or asked with Retry-After to be left alone."""
    with recording():
        now = timezone.now()
        due_later = QueueEntry.objects.filter(state=QueueState.SCHEDULED, due_at__gt=now)
        due_later.exclude(retry_after__gt=now).update(due_at=now)


def refresh(blog: Blog, *, by_staff: bool) -> None:
    with recording():
        if blog.status in Blog.UNPOLLED:
            raise Conflict(f"This blog is {blog.status}, so it is not polled.", Code.BLOG_NOT_POLLED)
        if not by_staff:
            _use_public_refresh(blog)
        poll_now(Blog.objects.filter(pk=blog.pk), QueueState.ORDERED if by_staff else QueueState.REQUESTED)


def count_as_next_refresh(blog: Blog) -> None:
    """Counts a locked blog's due poll as its next refresh, so that editing buys no more polls than refreshing."""
    entry = blog.queue
    if not entry.due_at:
        return
    if not entry.refreshed_at:
        next_refresh_at = entry.due_at
    elif entry.refreshed_at <= timezone.now():
        next_refresh_at = entry.refreshed_at + REFRESH_GAP
    else:  # an earlier edit has booked the next refresh already
        next_refresh_at = entry.refreshed_at
    entry.state = QueueState.REQUESTED
    entry.due_at = max(entry.due_at, next_refresh_at)
    entry.refreshed_at = entry.due_at
    entry.save(update_fields=["state", "due_at", "refreshed_at"])


def _use_public_refresh(blog: Blog) -> None:
    """Notes a refresh by somebody who is not staff. Raises TooSoon if the blog has had one lately."""
    now = timezone.now()
    entries = QueueEntry.objects.filter(pk=blog.pk)
    entry = entries.get()
    if entry.retry_after and entry.retry_after > now:
        raise TooSoon(
            "The blog's server has asked us to wait.",
            (entry.retry_after - now).total_seconds(),
            Code.BLOG_ASKED_TO_WAIT,
        )
    may_be_refreshed = entries.filter(Q(refreshed_at=None) | Q(refreshed_at__lte=now - REFRESH_GAP))
    if not may_be_refreshed.update(refreshed_at=now):
        # Another request may have refreshed it since `entry` was read.
        refreshed_at = max(entry.refreshed_at or now, now - REFRESH_GAP)
        wait = refreshed_at + REFRESH_GAP - now
        raise TooSoon("A blog can be refreshed once in five minutes.", wait.total_seconds(), Code.REFRESHED_RECENTLY)
