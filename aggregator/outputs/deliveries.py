"""Queues deliveries from the change log and plans their retries, for webhooks and announcers alike."""

from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from aggregator.core.errors import Conflict
from aggregator.models import Change, Delivery
from aggregator.models.sync import Recipient
from aggregator.store.changelog.recording import current_log

R = TypeVar("R", bound=Recipient)
Status = Delivery.Status

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 2 * 3600, 4 * 3600, 8 * 3600, 9 * 3600)  # These add up to a day.
MAX_CHANGES_QUEUED_AT_ONCE = 1000
# Deliveries with these statuses wait for an admin.
UNDELIVERED = (Status.FAILED, Status.UNSURE)


def has_work(recipients: QuerySet[R]) -> bool:
    """Returns whether any of the recipients has changes to queue, or a delivery that is due."""
    if not recipients.exists():
        return False
    is_behind = recipients.filter(queued_up_to__lt=current_log().head).exists()
    return is_behind or recipients.filter(deliveries__next_attempt_at__lte=timezone.now()).exists()


def queue_new_changes(recipient: R, deliveries_for: Callable[[R, list[Change]], list[Delivery]]) -> bool:
    """Saves the deliveries for a batch of the changes that are new to a recipient, and returns whether there were any.

    Workers take turns in `deliveries_for`, so it sees every delivery that was queued before.
    """
    new_changes = Change.objects.filter(number__gt=recipient.queued_up_to).order_by("number")
    changes = list(new_changes[:MAX_CHANGES_QUEUED_AT_ONCE])
    if not changes:
        return False
    with transaction.atomic():
        # If another worker has already queued these changes, this updates no row.
        unchanged = type(recipient)._default_manager.filter(pk=recipient.pk, queued_up_to=recipient.queued_up_to)
        if unchanged.update(queued_up_to=changes[-1].number):
            Delivery.objects.bulk_create(deliveries_for(recipient, changes))
    return True


def record_attempt(delivery: Delivery, status: Status, result: str) -> None:
    """Saves how an attempt ended. A delivery that failed stays pending for as long as it has retries left."""
    now = timezone.now()
    next_attempt_at = None
    if status == Status.FAILED and delivery.attempts < len(RETRY_SECONDS):
        status = Status.PENDING
        next_attempt_at = now + timedelta(seconds=RETRY_SECONDS[delivery.attempts])
    Delivery.objects.filter(pk=delivery.pk).update(
        status=status,
        attempts=delivery.attempts + 1,
        next_attempt_at=next_attempt_at,
        last_attempt_at=now,
        last_result=result,
    )


def skip(delivery_ids: list[int], reason: str) -> int:
    """Settles those of the deliveries that are pending without sending them, and returns how many those are."""
    return Delivery.objects.filter(pk__in=delivery_ids, status=Status.PENDING).update(
        status=Status.SKIPPED,
        attempts=F("attempts") + 1,
        next_attempt_at=None,
        last_attempt_at=timezone.now(),
        last_result=reason,
    )


def can_be_sent_again(delivery: Delivery) -> bool:
    """A webhook can tell that it has had a change before, but an announcement would be posted twice."""
    return delivery.announcer_id is None or delivery.status in UNDELIVERED


def send_again(deliveries: QuerySet[Delivery]) -> int:
    """Makes the deliveries due at once, with all of their retries ahead of them, and returns how many there are."""
    if deliveries.filter(Q(webhook__active=False) | Q(announcer__active=False)).exists():
        raise Conflict("Nothing was sent, as its webhook or announcer is switched off. Switch it on first.")
    # An announcement may have gone since the admin saw it.
    repeatable = deliveries.filter(Q(announcer=None) | Q(status__in=[*UNDELIVERED, Status.PENDING]))
    return repeatable.update(status=Status.PENDING, attempts=0, next_attempt_at=timezone.now())
