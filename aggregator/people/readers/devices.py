"""Bringing a reader to a further device, by a code that a person can type. Each device has a token of its own."""

import secrets
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from aggregator.core.errors import Conflict, Invalid
from aggregator.models import Caller, Device, Reader
from aggregator.people.readers.merging import merge
from aggregator.people.readers.syncing import locked_reader
from aggregator.store.credentials import hash_of_token, issue, token_in

MOST_DEVICES = 20  # for each reader
CODE_LASTS = timedelta(minutes=10)
ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: nine of them are 45 bits
LOOK_ALIKES = str.maketrans("OIL", "011")


@dataclass(frozen=True)
class DeviceCode:
    code: str
    expires_at: datetime


def new_code(reader: Reader) -> DeviceCode:
    """It ends any earlier one."""
    _refuse_one_too_many(reader)
    code = "-".join("".join(secrets.choice(ALPHABET) for _ in range(3)) for _ in range(3))
    expires_at = timezone.now() + CODE_LASTS
    Reader.objects.filter(pk=reader.pk).update(code_hash=_hash_of_code(code), code_expires_at=expires_at)
    return DeviceCode(code, expires_at)


@transaction.atomic
def join(code: str, caller: Caller, authorization: str) -> str:
    """Uses the code up, and returns the token that the device is to use from now on.

    A device that is another reader's brings that reader's things and devices along, and its token stays the same.
    """
    waiting = Reader.objects.filter(code_hash=_hash_of_code(code), code_expires_at__gt=timezone.now())
    other = caller if isinstance(caller, Reader) else None
    # Both are locked in order of id, so that two devices which enter each other's codes cannot wait for each other.
    ids = [*waiting.values_list("pk", flat=True), *([other.pk] if other else [])]
    list(Reader.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
    if not (reader := waiting.first()):
        raise Invalid("code", "this code is mistyped, used or too old. Get a new one on the other device")
    _end_code(reader)
    if other is None or other == reader:
        _refuse_one_too_many(reader)
        return issue(Device(reader=reader))
    _bring_along(reader, locked_reader(other))
    return token_in(authorization)


def _bring_along(reader: Reader, other: Reader) -> None:
    try:
        if reader.devices.count() + other.devices.count() > MOST_DEVICES:
            raise Conflict(f"A reader may have {MOST_DEVICES} devices.")
        merge(reader, other)
    except Conflict as limit:
        raise Conflict(f"Nothing was joined, since the two have too much between them. {limit}") from None


@transaction.atomic
def end_others(reader: Reader, authorization: str) -> None:
    """Of two devices that ask at once, one stays."""
    _end_code(reader)  # which takes the reader's lock
    if own := reader.devices.filter(secret_hash=hash_of_token(authorization)).first():
        reader.devices.exclude(pk=own.pk).delete()


def _end_code(reader: Reader) -> None:
    Reader.objects.filter(pk=reader.pk).update(code_hash=None, code_expires_at=None)


def _refuse_one_too_many(reader: Reader) -> None:
    if reader.devices.count() >= MOST_DEVICES:
        raise Conflict(f"A reader may have {MOST_DEVICES} devices. Sign the others out first.")


def _hash_of_code(typed: str) -> str:
    """With the site's key, since a plain hash of so short a code could be searched."""
    characters = filter(str.isalnum, unicodedata.normalize("NFKC", typed).upper().translate(LOOK_ALIKES))
    return salted_hmac("device code", "".join(characters), algorithm="sha256").hexdigest()
