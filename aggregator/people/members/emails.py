"""Emails an owner, once, when their feed has been broken for some days. Only a confirmed address is warned."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import F, Q
from django.utils import timezone

from aggregator.core.addresses import host_of
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid
from aggregator.models import Blog, Ownership
from aggregator.people.members.sending import is_permanent, send
from aggregator.store import job_state
from aggregator.store.origin import site_origin

JOB = "warnings"
WARN_AFTER = timedelta(days=3)
RETRY_INTERVAL = timedelta(minutes=30)


def checked_email(typed: str) -> str:
    """Returns the address without surrounding spaces, or raises Invalid. An empty address is allowed."""
    address = typed.strip()
    if address:
        try:
            validate_email(address)
        except ValidationError:
            raise Invalid("email", "give an email address, or an empty one for none", Code.INVALID_EMAIL) from None
    return address


def set_email(ownership: Ownership, address: str) -> None:
    """Sets or clears an owner's address, and sends a new address a request to confirm it."""
    if address == ownership.email and ownership.email_is_confirmed:
        return
    key = None
    if address:
        key = secrets.token_urlsafe(24)
        _ask_to_confirm(ownership.blog, address, key)
    ownership.email = address
    ownership.email_key = key
    ownership.email_is_confirmed = False
    # The row is not locked, and the claim may have ended while the email was being sent.
    Ownership.objects.filter(pk=ownership.pk).update(email=address, email_key=key, email_is_confirmed=False)


def _ask_to_confirm(blog: Blog, address: str, key: str) -> None:
    # The email quotes nothing that the owner wrote, because the address may be a stranger's.
    paragraphs = [
        f"Someone has asked {settings.SITE_NAME} to write to this address if the feed of the blog at "
        f"{host_of(blog.feed_url)} stops working.",
        f"If that was you, confirm it here:\n{_page_url(key)}",
        "If not, do nothing, and you will hear no more.",
    ]
    error = send("Confirm your address", paragraphs, address)
    if error:
        raise Conflict(
            "The email could not be sent. Check the address, try later, or tell the site's admin.", Code.EMAIL_NOT_SENT
        )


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
    for ownership in due.select_related("blog__health"):
        _warn(ownership)


def _warn(ownership: Ownership) -> None:
    """Records the warning before sending it, so that no two workers send it. A temporary failure undoes the record."""
    blog = ownership.blog
    failing_since = blog.health.failing_since
    # One person may have claimed the blog from several devices.
    same_person = Ownership.objects.filter(blog=blog, email=ownership.email)
    if not same_person.exclude(warned_of=failing_since).update(warned_of=failing_since):
        return
    paragraphs = [
        f"{settings.SITE_NAME} has not been able to read the feed of {blog.name} since "
        f"{failing_since:%Y-%m-%d}, so your new posts do not show there.",
        f"The feed: {blog.feed_in_words}\nWhat went wrong: {blog.health.last_error}",
        "If you mend it, the posts follow by themselves. If it has moved, give its new address on the site.",
        f"This is the only email about this fault. To get none in future:\n{_page_url(ownership.email_key)}",
    ]
    error = send("Your feed is broken", paragraphs, ownership.email)
    if error and not is_permanent(error):
        same_person.update(warned_of=None)


def _page_url(key: str | None) -> str:
    """Returns the address of the page where an owner confirms their email, or asks for no more."""
    return f"{site_origin()}/email/{key}/"
