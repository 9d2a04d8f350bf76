"""Records the answers to requests to join, and decides which applicants are to be emailed theirs.

Nobody has confirmed an applicant's address, so it may be a stranger's. An email therefore follows only from a decision
by staff, and one decision causes few.
"""

import re
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.models import Blog, Submission
from aggregator.models.blogs import new_submission_key

# Staff see one request for each blog, however many were sent, so this bounds what a single click can send.
MAX_EMAILS_PER_DECISION = 3
MAX_REFUSALS_PER_ADDRESS = 3
REFUSALS_PERIOD = timedelta(days=1)

WORD_OF_CONTACT = re.compile(r'[^\s<>()\[\],;"]+')
# This is narrower than the standard, which allows addresses that are routed onwards or decoded into other addresses.
# It must match a whole word, since a fediverse handle such as @ann@social.example is no mailbox.
EMAIL_ADDRESS = re.compile(
    r"(?:(?:e-?mail|mailto):)?(?P<address>\w[\w'+-]*(?:\.[\w'+-]+)*@(?:[a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9-]+)\.?",
    re.ASCII | re.IGNORECASE,
)


def email_in(contact: str) -> str:
    """Returns the first email address in what an applicant typed as their contact, or "" if there is none."""
    for word in WORD_OF_CONTACT.findall(contact):
        if found := EMAIL_ADDRESS.fullmatch(word):
            return found["address"]
    return ""


@transaction.atomic
def answer(
    requests: QuerySet[Submission], status: str, *, by_staff: bool, reason: str = "", reason_code: str = ""
) -> None:
    """Answers those of one blog's requests that are pending. If staff decided, the emails become due."""
    pending = list(requests.filter(status=Submission.Status.PENDING).select_for_update().order_by("pk"))
    answered = Submission.objects.filter(pk__in=[request.pk for request in pending])
    answered.update(status=status, reason=reason, reason_code=reason_code)
    if not by_staff:
        return
    for address, request in _requests_to_email(pending).items():
        if status == Submission.Status.APPROVED or not _has_had_many_refusals(address):
            answered.filter(pk=request.pk).update(
                email=email_in(request.contact), email_state=Submission.EmailState.DUE, email_at=timezone.now()
            )


def _requests_to_email(oldest_first: list[Submission]) -> dict[str, Submission]:
    """Returns the latest request of each of the first few addresses, by the address in lower case."""
    chosen: dict[str, Submission] = {}
    for request in oldest_first:
        address = email_in(request.contact).lower()
        if address and (address in chosen or len(chosen) < MAX_EMAILS_PER_DECISION):
            chosen[address] = request
    return chosen


def _has_had_many_refusals(address: str) -> bool:
    """Keeps a bulk refusal of spam from flooding an address that all the spam named."""
    refusals = Submission.objects.filter(
        status=Submission.Status.REFUSED, email__iexact=address, email_at__gt=timezone.now() - REFUSALS_PERIOD
    )
    return refusals.count() >= MAX_REFUSALS_PER_ADDRESS


def reopen(blog: Blog) -> None:
    """Gives a blog that is pending again an open request to join, by which staff will find it.

    Hiding the blog had refused its requests. An email about that refusal which has not gone yet is dropped.
    """
    no_email = {"email": "", "email_state": "", "email_at": None, "email_attempts": 0}
    if not blog.submissions.update(status=Submission.Status.PENDING, reason="", reason_code="", **no_email):
        blog.submissions.create(key=new_submission_key(), url=blog.feed_url)
