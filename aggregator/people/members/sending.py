"""Sends an email to a blogger."""

import logging
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import send_mail

from aggregator.core.text import clean_line

logger = logging.getLogger(__name__)

FIRST_PERMANENT_SMTP_CODE = 500


def send(subject: str, paragraphs: list[str], address: str) -> Exception | None:
    """Sends an email, and returns the error if that fails."""
    try:
        send_mail(clean_line(f"{settings.SITE_NAME}: {subject}"), "\n\n".join(paragraphs), None, [address])
    except (OSError, ValueError) as error:
        # Only the error's type is logged, because its text may quote the blogger's address.
        logger.warning("An email to a blogger could not be sent: %s", type(error).__name__)
        return error
    return None


def is_permanent(error: Exception) -> bool:
    if not isinstance(error, SMTPRecipientsRefused):
        return False
    return all(code >= FIRST_PERMANENT_SMTP_CODE for code, _ in error.recipients.values())
