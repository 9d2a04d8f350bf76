"""Tokens and keys. They are random enough that a plain hash protects them."""

import secrets
from hashlib import sha256
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from aggregator.core.deferred import Deferred
from aggregator.core.errors import Forbidden, Unidentified
from aggregator.models import Caller, Device, Reader, StaffToken
from aggregator.models.access import Credential

C = TypeVar("C", bound=Credential)


NEEDS_READER = "This needs a reader's token, which POST readers/ gives."
NEEDS_STAFF = "This needs a staff token, which `blogwire token NAME` prints."
NEEDS_EITHER = "This needs a reader's token or a staff token."

_seen = Deferred(lambda reader_id, day: Reader.objects.filter(pk=reader_id).update(seen_on=day))


def issue(holder: Credential) -> str:
    """Saves the holder under a new secret, and returns the secret."""
    secret = f"bw_{secrets.token_urlsafe(32)}"
    holder.secret_hash = hash_of(secret)
    holder.save()
    return secret


def holder_of(secret: str, kind: type[C]) -> C | None:
    return kind._default_manager.filter(secret_hash=hash_of(secret)).first()


def identify(authorization: str) -> Caller:
    """Who sent this Authorization header."""
    if not authorization:
        return None
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() == "bearer":
        if reader := Reader.objects.filter(devices__secret_hash=hash_of(secret)).first():
            note_visit(reader)
            return reader
        if staff := holder_of(secret, StaffToken):
            return staff
    raise Unidentified("The token is not known. Send it as Authorization: Bearer TOKEN.")


def note_visit(reader: Reader) -> None:
    if reader.seen_on != (today := timezone.now().date()):
        _seen(reader.pk, today)


@transaction.atomic
def new_reader() -> str:
    return issue(Device(reader=Reader.objects.create(seen_on=timezone.now().date())))


def as_reader(caller: Caller) -> Reader:
    if isinstance(caller, Reader):
        return caller
    raise Forbidden(NEEDS_READER) if caller else Unidentified(NEEDS_READER)


def as_staff(caller: Caller) -> StaffToken:
    if isinstance(caller, StaffToken):
        return caller
    raise Forbidden(NEEDS_STAFF) if caller else Unidentified(NEEDS_STAFF)


def as_reader_or_staff(caller: Caller) -> Reader | StaffToken:
    if isinstance(caller, Reader | StaffToken):
        return caller
    raise Unidentified(NEEDS_EITHER)


def hash_of(secret: str) -> str:
    return sha256(secret.strip().encode()).hexdigest()


def hash_of_token(authorization: str) -> str:
    """Of the one in this header."""
    return hash_of(authorization.partition(" ")[2])
