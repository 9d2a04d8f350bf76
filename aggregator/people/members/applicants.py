"""Emails applicants the answers to their requests to join. `store/blogs/answering.py` decides who gets one."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.stopping import stopping
from aggregator.models import Submission
from aggregator.people.members import letters
from aggregator.people.members.sending import is_permanent, send

State = Submission.EmailState

MAX_EMAILS_PER_RUN = 20
# An email whose worker was killed is due again after this long. It is longer than any conversation with a mail server.
LEASE = timedelta(minutes=10)
# The wait doubles after each failure, so the last attempt comes nearly three days after the first.
FIRST_WAIT = timedelta(minutes=1)
MAX_ATTEMPTS = 13


def any_due() -> bool:
    return _due().exists()


def tell_applicants() -> None:
    """Sends the emails that are due. It stops at a failure, so that a dead mail server holds the queue only once."""
    for request in _due().select_related("blog").order_by("email_at")[:MAX_EMAILS_PER_RUN]:
        if stopping.is_set() or not _tell(request):
            return


def _due() -> QuerySet[Submission]:
    return Submission.objects.filter(email_state=State.DUE, email_at__lte=timezone.now())


def _tell(request: Submission) -> bool:
    """Sends one email unless another worker has taken it, and returns whether to go on with the next."""
    row = Submission.objects.filter(pk=request.pk, email_state=State.DUE)
    lease_end = timezone.now() + LEASE
    attempts = request.email_attempts + 1
    if not row.filter(email_at=request.email_at).update(email_at=lease_end, email_attempts=attempts):
        return True
    # If the request is reopened meanwhile, this matches nothing, and the next answer gets an email of its own.
    leased = row.filter(email_at=lease_end)

    if request.status == Submission.Status.REFUSED:
        error = send(*letters.refusal(request), request.email)
    elif request.blog and request.blog.is_public:
        error = send(*letters.welcome(request), request.email)
    else:  # The blog has left again, so the good news is no longer true.
        leased.update(email_state="", email_at=None)
        return True

    now = timezone.now()
    if not error:
        leased.update(email_state=State.SENT, email_at=now)
    elif is_permanent(error) or attempts >= MAX_ATTEMPTS:
        leased.update(email_state=State.FAILED, email_at=now)
    else:
        leased.update(email_at=now + FIRST_WAIT * 2 ** (attempts - 1))
    return not error
