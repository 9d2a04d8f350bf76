"""Emails applicants the answers to their requests to join. `store/blogs/answering.py` decides who gets one.

An email quotes nothing that the applicant or their feed wrote, not even the blog's name or host, because its address
may be a stranger's. The links lead to all that.
"""

from datetime import timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.catalogues import Catalogue, catalogue
from aggregator.core.stopping import stopping
from aggregator.models import Submission
from aggregator.people.members.sending import is_permanent, send
from aggregator.store.origin import site_address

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

    words = catalogue(request.language)
    if request.status == Submission.Status.REFUSED:
        error = send(*_refusal(request, words), request.email)
    elif request.blog and request.blog.is_public:
        error = send(*_welcome(request.blog.pk, words), request.email)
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


def _welcome(blog_id: int, words: Catalogue) -> tuple[str, list[str]]:
    its_page = words.say("This is its page:")
    own_page = words.say("Prove that it is yours here, to see its visits and choose what is listed:")
    return words.say("Your blog has been accepted"), [
        words.say("Your blog is now a member of {site}, and its new posts will appear there.", site=settings.SITE_NAME),
        f"{its_page}\n{_link(words, blog=blog_id)}",
        f"{own_page}\n{_link(words, own=blog_id)}",
        _why_you_got_this(words),
    ]


def _refusal(request: Submission, words: Catalogue) -> tuple[str, list[str]]:
    paragraphs = [words.say("Your request to join {site} was not accepted.", site=settings.SITE_NAME)]
    # A reason that has a code is a feed's error, which may quote an address that the applicant chose.
    if request.reason and not request.reason_code:
        paragraphs.append(words.say("The admin wrote: {reason}", reason=request.reason))
    request_page = words.say("You can see the request here, and ask again:")
    paragraphs.append(f"{request_page}\n{_link(words, request=request.key)}")
    paragraphs.append(_why_you_got_this(words))
    return words.say("Your request was not accepted"), paragraphs


def _why_you_got_this(words: Catalogue) -> str:
    return words.say("This address was given with a request to join. If that was not you, you need do nothing.")


def _link(words: Catalogue, **view: object) -> str:
    """Returns the address of a view of the site, which opens in the email's language."""
    language = {} if words.code == settings.SITE_LANGUAGE else {"lang": words.code}
    return f"{site_address()}?{urlencode(view | language)}"
