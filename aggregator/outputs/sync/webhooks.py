"""Sending changes to webhooks, signed as https://www.standardwebhooks.com/ specifies.

A delivery is a row that is leased while it is sent, so each change arrives at least once, whatever is killed.
"""

import base64
import hmac
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core import outbound
from aggregator.core.addresses import checked_address
from aggregator.core.db.prepared import exists
from aggregator.core.errors import Conflict
from aggregator.core.stopping import stopping
from aggregator.intake.fetching.headers import status_in_words
from aggregator.models import Change, Delivery, Post, Webhook
from aggregator.outputs.sync.following import with_subjects
from aggregator.queries.listings.public_fields import to_json
from aggregator.store.changelog.recording import current_log
from aggregator.store.origin import site_origin

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 2 * 3600, 4 * 3600, 8 * 3600, 9 * 3600)  # a day in all
MOST_SECONDS = 15
LEASE = timedelta(seconds=40)
AT_ONCE = 4  # for each webhook


def register(url: str, types: Sequence[str] = (), active: bool = True) -> Webhook:
    address = checked_address("url", url)
    return Webhook.objects.create(url=address, types=sorted(types), active=active, queued_up_to=current_log().head)


def send_again(deliveries: QuerySet[Delivery]) -> int:
    if deliveries.filter(webhook__active=False).exists():
        raise Conflict("Nothing was sent, as the webhook is switched off. Switch it on first.")
    return deliveries.update(status=Delivery.Status.PENDING, attempts=0, next_attempt_at=timezone.now())


def any_waiting() -> bool:
    if not exists(Webhook, active=True):
        return False
    is_behind = exists(Webhook, active=True, queued_up_to__lt=current_log().head)
    return is_behind or exists(Webhook, active=True, deliveries__next_attempt_at__lte=timezone.now())


def deliver_due() -> None:
    in_flight: dict[Future[outbound.Response], Delivery] = {}
    while not stopping.is_set():
        busy = Counter(delivery.webhook_id for delivery in in_flight.values())
        for webhook in Webhook.objects.filter(active=True):
            _queue(webhook)
            in_flight |= _send(webhook, AT_ONCE - busy[webhook.pk])
        if not in_flight:
            return
        for pending in wait(in_flight, 0.5, FIRST_COMPLETED).done:
            _record(in_flight.pop(pending), pending)


def _queue(webhook: Webhook) -> None:
    changes = list(Change.objects.filter(number__gt=webhook.queued_up_to).order_by("number")[:1000])
    if not changes:
        return
    with transaction.atomic():
        if Webhook.objects.filter(pk=webhook.pk, queued_up_to=webhook.queued_up_to).update(queued_up_to=changes[-1].pk):
            wanted = _without_archives([it for it in changes if not webhook.types or it.type in webhook.types])
            now = timezone.now()
            Delivery.objects.bulk_create(Delivery(webhook=webhook, change=it, next_attempt_at=now) for it in wanted)


def _without_archives(changes: list[Change]) -> list[Change]:
    """An archived post is no news when it is loaded, nor when it is then given a category. Its removal is."""
    kinds = (Change.Type.POST_CREATED, Change.Type.POST_UPDATED)
    posts = Post.objects.filter(pk__in=[change.object_id for change in changes if change.type in kinds])
    archived = set(posts.filter(archived=True).values_list("pk", flat=True))
    return [change for change in changes if not (change.type in kinds and change.object_id in archived)]


def _send(webhook: Webhook, count: int) -> dict[Future[outbound.Response], Delivery]:
    now = timezone.now()
    due = webhook.deliveries.filter(next_attempt_at__lte=now)
    candidates = due.select_related("change").order_by("next_attempt_at", "pk")[:count]
    mine = [delivery for delivery in candidates if due.filter(pk=delivery.pk).update(next_attempt_at=now + LEASE)]
    if not mine:
        return {}
    sent, origin, log = {}, site_origin(), current_log()
    for delivery in mine:
        (logged,) = with_subjects([delivery.change], log)
        body = to_json({**logged.as_json(origin), "timestamp": delivery.change.at})
        headers = _signed(webhook.secret, f"msg_{webhook.pk}_{logged.cursor}", body)
        request = outbound.Request(webhook.url, headers, body, 1_000_000, MOST_SECONDS, max_redirects=0)
        sent[outbound.start(request)] = delivery
    return sent


def _signed(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _record(delivery: Delivery, pending: Future[outbound.Response]) -> None:
    now = timezone.now()
    try:
        response = pending.result()
        delivered, result = response.ok, status_in_words(response.status)
        if response.status == 410:
            Webhook.objects.filter(pk=delivery.webhook_id).update(active=False)
    except outbound.FetchError as error:
        delivered, result = False, str(error)
    status, next_attempt_at = Delivery.Status.DELIVERED if delivered else Delivery.Status.FAILED, None
    if not delivered and delivery.attempts < len(RETRY_SECONDS):
        status, next_attempt_at = Delivery.Status.PENDING, now + timedelta(seconds=RETRY_SECONDS[delivery.attempts])
    Delivery.objects.filter(pk=delivery.pk).update(
        status=status,
        attempts=delivery.attempts + 1,
        next_attempt_at=next_attempt_at,
        last_attempt_at=now,
        last_result=result,
    )
