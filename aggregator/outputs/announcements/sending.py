"""Sends the announcements that are due, each at most once.

A worker leases the announcer for each announcement, so its limits hold however many workers there are. The delivery is
marked as `sending` before the message leaves. One that is still so marked at the next lease lost its worker, and nobody
knows whether it was posted.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import uri_to_iri

from aggregator.core.errors import Invalid
from aggregator.core.stopping import stopping
from aggregator.models import Announcer, Delivery, Post, UnreconciledPost
from aggregator.outputs import deliveries
from aggregator.outputs.announcements import apprise_service, news
from aggregator.outputs.announcements.messages import MAX_SECONDS, Message, Outcome, Result
from aggregator.store.origin import site_address
from aggregator.store.posts import articles

Status = Delivery.Status

MAX_FILTERED_AT_ONCE = 200
LEASE = timedelta(seconds=MAX_SECONDS + 5)
# After failures in a row, an announcer rests for this long. So a service that is down is asked seldom, however many
# announcements wait, and one that it will never take holds up the others only briefly.
REST_SECONDS = deliveries.RETRY_SECONDS[:4]


def any_waiting() -> bool:
    """Returns whether `announce_due` has anything to do."""
    return deliveries.has_work(_free())


def announce_due() -> int:
    """Queues new posts and sends what is due, with the announcers taking turns. Returns how many were delivered."""
    delivered = 0
    is_busy = True
    while is_busy:
        is_busy = False
        for announcer in _free():
            if stopping.is_set():
                return delivered
            is_busy |= deliveries.queue_new_changes(announcer, news.deliveries_for)
            outcome = _take_turn(announcer.pk)
            is_busy |= outcome is not None
            delivered += outcome == Outcome.DELIVERED
    return delivered


def send_test(announcer: Announcer) -> Result:
    """Sends a sample announcement now, which links to the site."""
    words = {"title": "This is a test", "blog": settings.SITE_NAME, "author": "An author", "excerpt": "An excerpt."}
    try:
        with apprise_service.service_of(announcer) as service:
            result = service.send(Message(announcer.template, words, [site_address()], key=secrets.token_hex()))
    except Invalid as error:
        return _unusable(error)
    if result.outcome == Outcome.DELIVERED:
        end_rest(announcer)
    return result


def end_rest(announcer: Announcer) -> None:
    """Forgets an announcer's failures, so that it may send at once."""
    Announcer.objects.filter(pk=announcer.pk).update(rests_until=timezone.now(), failures=0, last_error="")


def _free() -> QuerySet[Announcer]:
    now = timezone.now()
    return Announcer.objects.filter(active=True, leased_until__lte=now, rests_until__lte=now).order_by("pk")


def _take_turn(announcer_id: int) -> Outcome | None:
    """Deals with the announcer's next delivery. Returns None if none is due, or another worker has the announcer."""
    now = timezone.now()
    due = Delivery.objects.filter(announcer=announcer_id, next_attempt_at__lte=now).order_by("next_attempt_at", "pk")
    # If another worker has just leased the announcer, this updates no row.
    if not due.exists() or not _free().filter(pk=announcer_id).update(leased_until=now + LEASE):
        return None
    try:
        next_deliveries = list(due.select_related("announcer", "change")[:MAX_FILTERED_AT_ONCE])
        delivery = next(iter(next_deliveries), None)
        if delivery is None or delivery.announcer is None:
            return None
        if _skip_filtered(delivery.announcer, next_deliveries):
            return Outcome.SKIPPED
        result = _attempt(delivery.announcer, delivery)
        if result is None:
            return None
        deliveries.record_attempt(delivery, Status(result.outcome), result.detail)
        _note_health(delivery.announcer, result)
        return result.outcome
    finally:
        Announcer.objects.filter(pk=announcer_id, leased_until=now + LEASE).update(leased_until=now)


def _skip_filtered(announcer: Announcer, due: list[Delivery]) -> bool:
    """Skips the deliveries whose posts do not pass the filter, and returns whether there were any.

    They are dealt with together, because a narrow filter on a busy site leaves out many posts for each that it passes.
    """
    kept_out = news.kept_out_by_filter(announcer, [delivery.change.object_id for delivery in due])
    skipped_ids = [delivery.pk for delivery in due if delivery.change.object_id in kept_out]
    return deliveries.skip(skipped_ids, "The post does not pass the filter.") > 0


def _attempt(announcer: Announcer, delivery: Delivery) -> Result | None:
    """Returns what became of a delivery, or None if another worker took it while this one stalled."""
    if delivery.status == Status.SENDING:
        return Result(Outcome.UNSURE, apprise_service.CUT_SHORT)
    post = _public_post(delivery.change.object_id)
    if post is None:
        return Result(Outcome.SKIPPED, "The post is no longer public.")
    if reason := news.why_not(announcer, delivery.change, post):
        return Result(Outcome.SKIPPED, reason)

    untouched = Delivery.objects.filter(pk=delivery.pk, status=Status.PENDING, attempts=delivery.attempts)
    try:
        with apprise_service.service_of(announcer) as service:
            if not untouched.update(status=Status.SENDING, last_attempt_at=timezone.now()):
                return None
            return service.send(_message_about(post, announcer))
    except Invalid as error:
        return _unusable(error)


def _public_post(post_id: int) -> Post | None:
    if UnreconciledPost.objects.filter(post_id=post_id).exists():  # It may yet prove to be a copy, or taken down.
        articles.reconcile([post_id])
    return Post.objects.public().select_related("blog").defer(*Post.TEXTS).filter(pk=post_id).first()


def _message_about(post: Post, announcer: Announcer) -> Message:
    excerpt = "" if post.is_sensitive else post.excerpt
    words = {"title": post.title or excerpt, "blog": post.blog.name, "author": post.author, "excerpt": excerpt}
    links = [post.url]
    if settings.PUBLIC_URL:
        links.append(f"{settings.PUBLIC_URL}/go/{post.pk}/")
    links.append(uri_to_iri(post.url))
    return Message(announcer.template, words, links, key=f"{announcer.created_at} {post.pk} {post.url}")


def _unusable(error: Invalid) -> Result:
    return Result(Outcome.FAILED, f"The address cannot be used: {error.reason}.")


def _note_health(announcer: Announcer, result: Result) -> None:
    if result.outcome == Outcome.DELIVERED:
        end_rest(announcer)
    elif result.outcome != Outcome.SKIPPED:
        rest = timedelta(seconds=REST_SECONDS[min(announcer.failures, len(REST_SECONDS) - 1)])
        Announcer.objects.filter(pk=announcer.pk).update(
            rests_until=timezone.now() + rest, failures=announcer.failures + 1, last_error=result.detail
        )
