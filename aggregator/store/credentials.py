"""Tokens and keys. They are random enough that a plain hash protects them."""

import secrets
from hashlib import sha256

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.core.db.deferred import Deferred
from aggregator.core.db.prepared import prepared
from aggregator.core.errors import Forbidden, Unidentified
from aggregator.models import Caller, Device, Reader, SecretKey, StaffToken
from aggregator.models.access import Credential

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


def identify(authorization: str) -> Caller:
    """Who sent this Authorization header."""
    if not authorization:
        return None
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() == "bearer":
        for reader in _readers_with(hash_of(secret)):
            note_visit(reader)
            return reader
        for staff in _staff_with(hash_of(secret)):
            return staff
    raise Unidentified("The token is not known. Send it as Authorization: Bearer TOKEN.")


@prepared
def _readers_with(secret_hash: str) -> QuerySet[Reader]:
    return Reader.objects.filter(devices__secret_hash=secret_hash)


@prepared
def _staff_with(secret_hash: str) -> QuerySet[StaffToken]:
    return StaffToken.objects.filter(secret_hash=secret_hash)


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


def shared_secret_key() -> str:
    return SecretKey.objects.get_or_create(pk=1, defaults={"value": secrets.token_urlsafe(50)})[0].value


def hash_of(secret: str) -> str:
    return sha256(secret.strip().encode()).hexdigest()


def token_in(authorization: str) -> str:
    return authorization.partition(" ")[2].strip()


def hash_of_token(authorization: str) -> str:
    return hash_of(token_in(authorization))
