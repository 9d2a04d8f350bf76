"""Emails an owner, once, when their feed has been broken for some days, and when a move has been answered."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from aggregator.models import Blog, Ownership
from aggregator.people.members import letters
from aggregator.people.members.emails import with_same_address
from aggregator.people.members.sending import is_permanent, send
from aggregator.store import job_state

JOB = "warnings"
WARN_AFTER = timedelta(days=3)
RETRY_INTERVAL = timedelta(minutes=30)
ANSWER_TRIED_FOR = timedelta(days=7)


def warn_owners() -> None:
    """Emails each owner whose feed has been failing for long enough, unless they were warned of this failure."""
    due = Ownership.objects.filter(
        Q(warned_of=None) | ~Q(warned_of=F("blog__health__failing_since")),
        email_is_confirmed=True,
        verified_at__isnull=False,
        blog__status__in=(Blog.Status.ACTIVE, Blog.Status.GONE),
        blog__health__failing_since__lte=timezone.now() - WARN_AFTER,
    )
    if not due.exists() or not job_state.acquire(JOB, RETRY_INTERVAL):
        return
    for ownership in due.select_related("blog__health", "blog__queue"):
        _warn(ownership)


def _warn(ownership: Ownership) -> None:
    """Records the warning before sending it, so that no two workers send it. A temporary failure undoes the record."""
    failing_since = ownership.blog.health.failing_since
    same_person = with_same_address(ownership)
    if not failing_since or not same_person.exclude(warned_of=failing_since).update(warned_of=failing_since):
        return
    error = send(*letters.warning(ownership, failing_since), ownership.email)
    if error and not is_permanent(error):
        same_person.update(warned_of=None)


def tell_of_moves() -> None:
    """Emails each owner who has not yet been told that a move was accepted or declined."""
    due = Ownership.objects.filter(move_email_due_at__lte=timezone.now(), email_is_confirmed=True)
    # Of one person's claims, the newest is the likeliest to be in a browser that they still have.
    for ownership in due.select_related("blog").order_by("-pk"):
        _tell_of_move(ownership)


def _tell_of_move(ownership: Ownership) -> None:
    """Books the next try before sending, so that no two workers send the email and a killed one does not lose it."""
    now = timezone.now()
    same_answer = with_same_address(ownership).filter(move_answered_at=ownership.move_answered_at)
    if not same_answer.filter(move_email_due_at__lte=now).update(move_email_due_at=now + RETRY_INTERVAL):
        return
    error = send(*letters.answer_to_move(ownership), ownership.email)
    is_stale = now - (ownership.move_answered_at or now) > ANSWER_TRIED_FOR
    if not error or is_permanent(error) or is_stale:
        same_answer.update(move_email_due_at=None)
