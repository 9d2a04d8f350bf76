"""Sends changes to webhooks, signed as https://www.standardwebhooks.com/ specifies.

A delivery is a row that is leased while it is sent, so each change arrives at least once even if a worker is killed.
"""

import base64
import hmac
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from datetime import timedelta
from http import HTTPStatus

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import checked_address
from aggregator.core.errors import Conflict
from aggregator.core.stopping import stopping
from aggregator.intake.fetching.headers import status_in_words
from aggregator.models import Change, Delivery, Post, Webhook
from aggregator.outputs.sync.following import with_subjects
from aggregator.queries.listings.public_fields import to_json
from aggregator.store.changelog.recording import current_log
from aggregator.store.origin import site_origin

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 2 * 3600, 4 * 3600, 8 * 3600, 9 * 3600)  # These add up to a day.
MAX_REQUEST_SECONDS = 15
MAX_RESPONSE_BYTES = 1_000_000
MAX_REQUESTS_PER_WEBHOOK = 4  # This many may be under way at once.
MAX_CHANGES_QUEUED_AT_ONCE = 1000
CHECK_INTERVAL_SECONDS = 0.5  # While requests are under way, new changes are looked for this often.
LEASE = timedelta(seconds=40)

Sending = dict[Future[outbound.Response], Delivery]


def register(url: str, types: Sequence[str] = (), active: bool = True) -> Webhook:
    """Creates a webhook, which will be sent the changes that come after this moment."""
    address = checked_address("url", url)
    return Webhook.objects.create(url=address, types=sorted(types), active=active, queued_up_to=current_log().head)


def send_again(deliveries: QuerySet[Delivery]) -> int:
    """Makes the deliveries due at once, with all of their retries ahead of them, and returns how many there are."""
    if deliveries.filter(webhook__active=False).exists():
        raise Conflict("Nothing was sent, as the webhook is switched off. Switch it on first.")
    return deliveries.update(status=Delivery.Status.PENDING, attempts=0, next_attempt_at=timezone.now())


def any_waiting() -> bool:
    """Returns whether `deliver_due` has anything to do."""
    active = Webhook.objects.filter(active=True)
    if not active.exists():
        return False
    is_behind = active.filter(queued_up_to__lt=current_log().head).exists()
    return is_behind or active.filter(deliveries__next_attempt_at__lte=timezone.now()).exists()


def deliver_due() -> None:
    """Queues deliveries for new changes and sends those that are due, until none is left."""
    sending: Sending = {}
    while not stopping.is_set():
        request_counts = Counter(delivery.webhook_id for delivery in sending.values())
        for webhook in Webhook.objects.filter(active=True):
            _queue_new_changes(webhook)
            deliveries = _lease_due(webhook, MAX_REQUESTS_PER_WEBHOOK - request_counts[webhook.pk])
            sending.update(_start_sending(webhook, deliveries))
        if not sending:
            return
        for future in wait(sending, CHECK_INTERVAL_SECONDS, FIRST_COMPLETED).done:
            _record_result(sending.pop(future), future)


def _queue_new_changes(webhook: Webhook) -> None:
    new_changes = Change.objects.filter(number__gt=webhook.queued_up_to).order_by("number")
    changes = list(new_changes[:MAX_CHANGES_QUEUED_AT_ONCE])
    if not changes:
        return
    with transaction.atomic():
        # If another worker has already queued these changes, this updates no row.
        unchanged = Webhook.objects.filter(pk=webhook.pk, queued_up_to=webhook.queued_up_to)
        if not unchanged.update(queued_up_to=changes[-1].number):
            return
        wanted = [change for change in changes if not webhook.types or change.type in webhook.types]
        now = timezone.now()
        Delivery.objects.bulk_create(
            Delivery(webhook=webhook, change=change, next_attempt_at=now) for change in _without_archived_posts(wanted)
        )


def _without_archived_posts(changes: list[Change]) -> list[Change]:
    """Leaves out the creation and the updates of posts from archives, which are not news. Their removals stay."""
    types = (Change.Type.POST_CREATED, Change.Type.POST_UPDATED)
    posts = Post.objects.filter(pk__in=[change.object_id for change in changes if change.type in types])
    archived_ids = set(posts.filter(archived=True).values_list("pk", flat=True))
    return [change for change in changes if not (change.type in types and change.object_id in archived_ids)]


def _lease_due(webhook: Webhook, count: int) -> list[Delivery]:
    """Leases up to `count` due deliveries, by putting off their next attempts, and returns them."""
    now = timezone.now()
    due = webhook.deliveries.filter(next_attempt_at__lte=now)
    leased = []
    for delivery in due.select_related("change").order_by("next_attempt_at", "pk")[:count]:
        # If another worker has just leased this delivery, this updates no row.
        if due.filter(pk=delivery.pk).update(next_attempt_at=now + LEASE):
            leased.append(delivery)
    return leased


def _start_sending(webhook: Webhook, deliveries: list[Delivery]) -> Sending:
    if not deliveries:
        return {}
    origin = site_origin()
    log = current_log()
    sending = {}
    for delivery in deliveries:
        (logged,) = with_subjects([delivery.change], log)
        body = to_json({**logged.as_json(origin), "timestamp": delivery.change.at})
        headers = _signed_headers(webhook.secret, f"msg_{webhook.pk}_{logged.cursor}", body)
        request = outbound.Request(webhook.url, headers, body, MAX_RESPONSE_BYTES, MAX_REQUEST_SECONDS, max_redirects=0)
        sending[outbound.start(request)] = delivery
    return sending


def _signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _record_result(delivery: Delivery, future: Future[outbound.Response]) -> None:
    """Saves how an attempt ended, and plans the next one. A webhook that answers 410 is switched off."""
    now = timezone.now()
    try:
        response = future.result()
    except outbound.FetchError as error:
        is_delivered = False
        result = str(error)
    else:
        is_delivered = response.ok
        result = status_in_words(response.status)
        if response.status == HTTPStatus.GONE:
            Webhook.objects.filter(pk=delivery.webhook_id).update(active=False)

    next_attempt_at = None
    if is_delivered:
        status = Delivery.Status.DELIVERED
    elif delivery.attempts < len(RETRY_SECONDS):
        status = Delivery.Status.PENDING
        next_attempt_at = now + timedelta(seconds=RETRY_SECONDS[delivery.attempts])
    else:
        status = Delivery.Status.FAILED
    Delivery.objects.filter(pk=delivery.pk).update(
        status=status,
        attempts=delivery.attempts + 1,
        next_attempt_at=next_attempt_at,
        last_attempt_at=now,
        last_result=result,
    )
