"""Keeps an owner's email address, which gets nothing but a request to confirm it until it is confirmed."""

import secrets

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid
from aggregator.models import Ownership
from aggregator.people.members import letters
from aggregator.people.members.sending import send

NO_EMAIL = {"email": "", "email_key": None, "email_is_confirmed": False, "move_email_due_at": None}


def checked_email(typed: str) -> str:
    """Returns the address without surrounding spaces, or raises Invalid. An empty address is allowed."""
    address = typed.strip()
    if address:
        try:
            validate_email(address)
        except ValidationError:
            raise Invalid("email", "give an email address, or an empty one for none", Code.INVALID_EMAIL) from None
    return address


def needs_confirming(ownership: Ownership, address: str) -> bool:
    return bool(address) and not (address == ownership.email and ownership.email_is_confirmed)


def set_language(ownership: Ownership, language: str) -> None:
    ownership.email_language = language
    Ownership.objects.filter(pk=ownership.pk).update(email_language=language)


def set_email(ownership: Ownership, address: str) -> None:
    """Sets or clears an owner's address, and sends one that is not confirmed a request to confirm it."""
    if not address:
        stop(ownership)
    elif needs_confirming(ownership, address):
        _ask_to_confirm(ownership, address)


def _ask_to_confirm(ownership: Ownership, address: str) -> None:
    former_holders = _holders(ownership).exclude(pk=ownership.pk)
    if address != ownership.email:  # Asking twice for one address must not break the link in the first email.
        ownership.email_key = secrets.token_urlsafe(24)
    if send(*letters.request_to_confirm(ownership), address):
        raise Conflict(
            "The email could not be sent. Check the address, try later, or tell the site's admin.", Code.EMAIL_NOT_SENT
        )
    former_holders.update(**NO_EMAIL)
    # The row is not locked, and the claim may have ended or been confirmed while the email was being sent.
    not_given_yet = Ownership.objects.filter(pk=ownership.pk).exclude(email_key=ownership.email_key)
    not_given_yet.update(**NO_EMAIL | {"email": address, "email_key": ownership.email_key})
    ownership.email = address
    ownership.email_is_confirmed = False


def confirm(ownership: Ownership) -> None:
    Ownership.objects.filter(email_key=ownership.email_key).update(email_is_confirmed=True)
    ownership.email_is_confirmed = True


def stop(ownership: Ownership) -> None:
    """Deletes an owner's address."""
    _holders(ownership).update(**NO_EMAIL)
    for name, value in NO_EMAIL.items():
        setattr(ownership, name, value)


def with_same_address(ownership: Ownership) -> QuerySet[Ownership]:
    """Returns the blog's claims that have this one's address. One person may have claimed it from several devices."""
    return Ownership.objects.filter(blog=ownership.blog_id, email__iexact=ownership.email)


def _holders(ownership: Ownership) -> QuerySet[Ownership]:
    """Returns the claims that lose the address when this one gives it up, such as that of a browser that was lost.

    Only a confirmed address counts, or one owner could stop another's emails by typing their address.
    """
    if ownership.email_is_confirmed:
        return with_same_address(ownership)
    return Ownership.objects.filter(pk=ownership.pk)
