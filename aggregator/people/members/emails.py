"""Telling an owner, once, that their feed has been broken for some days. Only a confirmed address is told."""

import logging
import secrets
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db.models import F, Q
from django.utils import timezone

from aggregator.core.addresses import host_of
from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.errors import Conflict, Invalid
from aggregator.core.text import clean_line
from aggregator.models import Blog, Ownership
from aggregator.store import job_state
from aggregator.store.origin import site_origin

logger = logging.getLogger(__name__)

JOB = "warnings"
BROKEN_FOR = timedelta(days=3)
LOOK_AGAIN = timedelta(minutes=30)


def checked_email(typed: str) -> str:
    try:
        if address := typed.strip():
            validate_email(address)
    except ValidationError:
        raise Invalid("email", "give an email address, or an empty one for none") from None
    return address


def set_email(ownership: Ownership, address: str) -> None:
    """The request to confirm it quotes nothing that the owner wrote, since the address may be a stranger's."""
    if address == ownership.email and ownership.email_is_confirmed:
        return
    key = secrets.token_urlsafe(24) if address else None
    if address:
        lines = [
            f"Someone has asked {settings.SITE_NAME} to write to this address if the feed of the blog at "
            f"{host_of(ownership.blog.feed_url)} stops working.",
            f"If that was you, confirm it here:\n{_page(key)}",
            "If not, do nothing, and you will hear no more.",
        ]
        if _send("Confirm your address", lines, address):
            raise Conflict("The email could not be sent. Check the address, try later, or tell the site's admin.")
    save_fields(ownership, email=address, email_key=key, email_is_confirmed=False)


def warn_owners() -> None:
    """A warning is noted before it is sent, so that no two workers send it, and unnoted if that fails."""
    since = "blog__health__failing_since"
    due = Ownership.objects.filter(
        Q(warned_of=None) | ~Q(warned_of=F(since)),
        email_is_confirmed=True,
        verified_at__isnull=False,
        blog__status__in=(Blog.Status.ACTIVE, Blog.Status.GONE),
        **{f"{since}__lte": timezone.now() - BROKEN_FOR},
    )
    if not due.exists() or not job_state.acquire(JOB, LOOK_AGAIN):
        return
    for ownership in due.select_related("blog__health"):
        blog = ownership.blog
        alike = Ownership.objects.filter(blog=blog, email=ownership.email)  # the same person, on several devices
        if alike.exclude(warned_of=blog.health.failing_since).update(warned_of=blog.health.failing_since):
            lines = [
                f"{settings.SITE_NAME} has not been able to read the feed of {blog.name} since "
                f"{blog.health.failing_since:%Y-%m-%d}, so your new posts do not show there.",
                f"The feed: {blog.feed_in_words}\nWhat went wrong: {blog.health.last_error}",
                "If you mend it, the posts follow by themselves. If it has moved, give its new address on the site.",
                f"This is the only email about this fault. To get none in future:\n{_page(ownership.email_key)}",
            ]
            failure = _send("Your feed is broken", lines, ownership.email)
            if failure and not _is_final(failure):
                alike.update(warned_of=None)


def _page(key: str | None) -> str:
    return f"{site_origin()}/email/{key}/"


def _send(subject: str, paragraphs: list[str], address: str) -> Exception | None:
    """Gives why it failed, if it did."""
    try:
        send_mail(clean_line(f"{settings.SITE_NAME}: {subject}"), "\n\n".join(paragraphs), None, [address])
    except (OSError, ValueError) as error:
        logger.warning("An email to a blog's owner could not be sent: %s", type(error).__name__)  # it may quote them
        return error
    return None


def _is_final(failure: Exception) -> bool:
    return isinstance(failure, SMTPRecipientsRefused) and all(code >= 500 for code, _ in failure.recipients.values())
