"""Issues and checks tokens and keys. They are random enough that a plain hash protects them."""

import secrets
from datetime import date
from hashlib import sha256

from django.db import transaction
from django.db.models import F, QuerySet

from aggregator.core.db.deferred import Deferred
from aggregator.core.db.prepared import prepared
from aggregator.core.error_codes import Code
from aggregator.core.errors import Forbidden, Unidentified
from aggregator.core.local_time import today
from aggregator.core.text import clean_line
from aggregator.models import AppPassword, Caller, Device, Reader, SecretKey, StaffToken
from aggregator.models.access import Credential

NEEDS_READER = "This needs a reader's token, which POST readers/ gives."
NEEDS_STAFF = "This needs a staff token, which `blogwire token NAME` prints."
NEEDS_EITHER = "This needs a reader's token or a staff token."
PREFIX = "bw_"
STAFF_PREFIX = "bw_staff_"

Seen = type[Reader] | type[Device] | type[AppPassword]  # Each of these has the column `seen_on`.


def issue(holder: Credential) -> str:
    """Saves the holder under a new secret, and returns the secret."""
    prefix = STAFF_PREFIX if isinstance(holder, StaffToken) else PREFIX
    secret = prefix + secrets.token_urlsafe(32)
    holder.secret_hash = hash_of(secret)
    holder.save()
    return secret


def identify(authorization: str) -> Caller:
    """Returns who sent this Authorization header, or None if it is empty. Raises `Unidentified` for a bad token."""
    if not authorization:
        return None
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() == "bearer":
        # The prefix only says where to look first, which saves a query. A stored token may have either prefix.
        lookups = (_staff_with, _readers_with) if secret.startswith(STAFF_PREFIX) else (_readers_with, _staff_with)
        for lookup in lookups:
            if callers := lookup(hash_of(secret)):
                if isinstance(callers[0], Reader):
                    note_visit(callers[0])
                    note_use(Device, callers[0].device_id, callers[0].device_seen_on)
                return callers[0]
    raise Unidentified("The token is not known. Send it as Authorization: Bearer TOKEN.", Code.UNKNOWN_TOKEN)


# Every request with a token runs these. Through the ORM, a reader's page of posts takes a sixth longer.
@prepared
def _readers_with(secret_hash: str) -> QuerySet[Reader]:
    readers = Reader.objects.filter(devices__secret_hash=secret_hash)
    of_the_device = {"device_id": F("devices__id"), "device_seen_on": F("devices__seen_on")}
    return readers.annotate(**of_the_device)


@prepared
def _staff_with(secret_hash: str) -> QuerySet[StaffToken]:
    return StaffToken.objects.filter(secret_hash=secret_hash)


def note_visit(reader: Reader) -> None:
    """Records that the reader was seen today, so that retention keeps them."""
    note_use(Reader, reader.pk, reader.seen_on)


def note_use(model: Seen, pk: int, last_seen_on: date | None) -> None:
    """Sets a row's `seen_on` to today. It writes once a day, and never waits for a lock."""
    day = today()
    if last_seen_on != day:
        _write_use_soon((model, pk), day)


def _write_use(row: tuple[Seen, int], day: date) -> None:
    model, pk = row
    model.objects.filter(pk=pk).update(seen_on=day)


_write_use_soon = Deferred(_write_use)


@transaction.atomic
def new_reader(device_name: str = "") -> str:
    """Creates a reader, and returns the token of their first device."""
    reader = Reader.objects.create(seen_on=today())
    return new_device(reader, device_name)


def new_device(reader: Reader, name: str) -> str:
    """Gives the reader another device, and returns its token."""
    return issue(Device(reader=reader, name=clean_line(name), seen_on=today()))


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
    """Returns the `SECRET_KEY` that every machine of this site uses, and makes one if there is none."""
    key, _ = SecretKey.objects.get_or_create(pk=1, defaults={"value": secrets.token_urlsafe(50)})
    return key.value


def hash_of(secret: str) -> str:
    return sha256(secret.strip().encode()).hexdigest()


def token_in(authorization: str) -> str:
    """Returns the token in an Authorization header, without its scheme."""
    return authorization.partition(" ")[2].strip()


def hash_of_token(authorization: str) -> str:
    return hash_of(token_in(authorization))
