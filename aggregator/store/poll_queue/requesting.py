"""Asking for a blog to be polled ahead of its schedule."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict, TooSoon
from aggregator.models import Blog, QueueEntry, QueueState
from aggregator.store.changelog.recording import recording

REFRESH_GAP = timedelta(minutes=5)


def poll_now(blogs: QuerySet[Blog], state: QueueState = QueueState.ORDERED) -> None:
    """A blog that is being polled gets one more poll, since the one in flight may have missed the news.

    Only staff's order overrides a server's `Retry-After`.
    """
    with recording():
        now = timezone.now()
        ids = list(blogs.exclude(status__in=Blog.UNPOLLED).order_by("pk").values_list("pk", flat=True))
        for start in range(0, len(ids), 2000):
            entries = QueueEntry.objects.filter(pk__in=ids[start : start + 2000])
            list(entries.select_for_update().order_by("pk").values_list("pk"))
            entries.leased(now).update(poll_again=True)
            free = entries.exclude(state=QueueState.LEASED, lease_ends_at__gt=now)
            if state != QueueState.ORDERED:
                free = free.exclude(retry_after__gt=now)
            free.update(state=state, due_at=now)


def make_all_due() -> None:
    """All but those that said 410, or asked with Retry-After to be left alone."""
    with recording():
        now = timezone.now()
        QueueEntry.objects.filter(state=QueueState.SCHEDULED, due_at__gt=now).exclude(retry_after__gt=now).update(
            due_at=now
        )


def refresh(blog: Blog, *, by_staff: bool) -> None:
    with recording():
        if blog.status in Blog.UNPOLLED:
            raise Conflict(f"This blog is {blog.status}, so it is not polled.")
        if not by_staff:
            _take_strangers_turn(blog)
        poll_now(Blog.objects.filter(pk=blog.pk), QueueState.ORDERED if by_staff else QueueState.REQUESTED)


def take_next_turn(blog: Blog) -> None:
    """Puts the due poll of a locked blog in the place of its next refresh, so that no edit buys a further one."""
    entry = blog.queue
    if not entry.due_at:
        return
    turn = entry.refreshed_at or entry.due_at
    if entry.refreshed_at and entry.refreshed_at <= timezone.now():  # that turn has been had
        turn += REFRESH_GAP
    due_at = max(entry.due_at, turn)
    save_fields(entry, state=QueueState.REQUESTED, due_at=due_at, refreshed_at=due_at)


def _take_strangers_turn(blog: Blog) -> None:
    entries, now = QueueEntry.objects.filter(pk=blog.pk), timezone.now()
    entry = entries.get()
    if entry.retry_after and entry.retry_after > now:
        raise TooSoon("The blog's server has asked us to wait.", (entry.retry_after - now).total_seconds())
    if not entries.filter(Q(refreshed_at=None) | Q(refreshed_at__lte=now - REFRESH_GAP)).update(refreshed_at=now):
        wait = max(entry.refreshed_at or now, now - REFRESH_GAP) + REFRESH_GAP - now
        raise TooSoon("A blog can be refreshed once in five minutes.", wait.total_seconds())
