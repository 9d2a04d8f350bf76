"""Repairs the times that were stored while this machine's clock was ahead.

A stored time in the future means that the clock was ahead then, or is behind now. Whatever is brought forward here
does no harm in the second case. Moving a post would, so that is left to `intake/polling/future_posts.py`.
"""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from aggregator.intake.polling.future_posts import CLOCK_SLACK
from aggregator.models import (
    Announcer,
    BlogSite,
    Delivery,
    Ownership,
    Picture,
    Platform,
    PollHealth,
    Post,
    QueueEntry,
    QueueState,
    Submission,
    Subscription,
)
from aggregator.outputs.announcements.sending import LEASE
from aggregator.people.members import applicants, notices


def was_ahead() -> bool:
    """Says whether a poll or the polling queue bears a time that the clock has not yet reached."""
    later = timezone.now() + CLOCK_SLACK
    if PollHealth.objects.filter(last_polled_at__gt=later).exists():
        return True
    return QueueEntry.objects.filter(_stuck(later)).exists()


def _stuck(later: datetime) -> Q:
    """Matches the queue entries that should be dealt with at once, but that wait for a time after `later`."""
    return (
        Q(state=QueueState.LEASED, lease_ends_at__gt=later)
        | Q(state=QueueState.REQUESTED, due_at__gt=later)
        | Q(state=QueueState.ORDERED, due_at__gt=later)
    )


def repair_future_times() -> None:
    """Brings forward everything that would otherwise wait for the clock to catch up."""
    if not was_ahead():
        return
    now = timezone.now()
    later = now + CLOCK_SLACK
    polled_later = PollHealth.objects.filter(last_polled_at__gt=later)
    stuck = QueueEntry.objects.filter(_stuck(later))
    scheduled_from_later = QueueEntry.objects.filter(pk__in=polled_later.values("pk"), due_at__isnull=False)
    for entries in (stuck, scheduled_from_later):
        entries.update(refreshed_at=None, retry_after=None)
        entries.reschedule(now)
    Platform.objects.filter(rests_until__gt=now).update(rests_until=now)
    Subscription.objects.filter(answered_at__gt=later).update(request_at=now, answered_at=now)
    Delivery.objects.filter(announcer=None, next_attempt_at__gt=now).update(next_attempt_at=now)
    _repair_announcers(now, later)
    _repair_emails(now)
    Picture.objects.filter(touched_at__gt=later).update(touched_at=now, retry_at=now)
    Post.objects.filter(check_at__gt=later, missing_since__gt=later).update(check_at=now, missing_since=now)
    Post.objects.filter(page_due_at__gt=later).update(page_due_at=now)
    BlogSite.objects.filter(free_at__gt=later).update(free_at=now)
    polled_later.update(last_polled_at=now)


def _repair_announcers(now: datetime, later: datetime) -> None:
    """Brings their times forward, but cuts no delay short and ends no lease that a worker may hold."""
    Announcer.objects.filter(started_at__gt=later).update(started_at=now)
    Announcer.objects.filter(restored_at__gt=later).update(restored_at=now)
    Announcer.objects.filter(rests_until__gt=now).update(rests_until=now)
    Announcer.objects.filter(leased_until__gt=now + LEASE).update(leased_until=now + LEASE)
    for announcer in Announcer.objects.all():
        latest = now + timedelta(minutes=announcer.delay_minutes)
        announcer.deliveries.filter(next_attempt_at__gt=latest).update(next_attempt_at=latest)
        announcer.deliveries.filter(last_attempt_at__gt=later).update(last_attempt_at=now)


def _repair_emails(now: datetime) -> None:
    """Brings their times forward, but ends no lease that a worker may hold."""
    lease_end = now + applicants.LEASE
    Submission.objects.filter(email_state=Submission.EmailState.DUE, email_at__gt=lease_end).update(email_at=lease_end)
    retry_at = now + notices.RETRY_INTERVAL
    Ownership.objects.filter(move_email_due_at__gt=retry_at).update(move_email_due_at=retry_at)
