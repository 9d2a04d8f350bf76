"""Adds a device to a reader, by a code that a person can type. Each device has a token of its own."""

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

MAX_DEVICES_PER_READER = 20
CODE_LIFETIME = timedelta(minutes=10)
# A code is nine characters of Crockford's base 32, which makes 45 bits.
ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
CODE_GROUPS = 3
CHARACTERS_PER_GROUP = 3
LOOK_ALIKES = str.maketrans("OIL", "011")


@dataclass(frozen=True)
class DeviceCode:
    code: str
    expires_at: datetime


def new_code(reader: Reader) -> DeviceCode:
    """Issues a code by which a device can join the reader. Any earlier code stops working."""
    _refuse_if_full(reader)
    code = "-".join(_random_group() for _ in range(CODE_GROUPS))
    expires_at = timezone.now() + CODE_LIFETIME
    Reader.objects.filter(pk=reader.pk).update(code_hash=_hash_of_code(code), code_expires_at=expires_at)
    return DeviceCode(code, expires_at)


@transaction.atomic
def join(code: str, caller: Caller, authorization: str) -> str:
    """Uses the code up, and returns the token that the device is to use from now on.

    If the device already belongs to another reader, the two readers are merged and the device keeps its token.
    """
    with_code = Reader.objects.filter(code_hash=_hash_of_code(code), code_expires_at__gt=timezone.now())
    other = caller if isinstance(caller, Reader) else None
    ids = list(with_code.values_list("pk", flat=True))
    if other:
        ids.append(other.pk)
    # Both readers are locked in order of id, so that two devices which enter each other's codes cannot deadlock.
    list(Reader.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
    reader = with_code.first()
    if reader is None:
        raise Invalid("code", "this code is mistyped, used or too old. Get a new one on the other device")
    _revoke_code(reader)
    if other is None or other == reader:
        _refuse_if_full(reader)
        return issue(Device(reader=reader))
    _merge_within_limits(reader, locked_reader(other))
    return token_in(authorization)


def _merge_within_limits(reader: Reader, other: Reader) -> None:
    try:
        if reader.devices.count() + other.devices.count() > MAX_DEVICES_PER_READER:
            raise Conflict(f"A reader may have {MAX_DEVICES_PER_READER} devices.")
        merge(reader, other)
    except Conflict as limit:
        raise Conflict(f"Nothing was joined, since the two have too much between them. {limit}") from None


@transaction.atomic
def sign_out_other_devices(reader: Reader, authorization: str) -> None:
    """Signs out all of the reader's devices but the one that asks. If two devices ask at once, one of them stays."""
    _revoke_code(reader)  # This update also locks the reader.
    if own := reader.devices.filter(secret_hash=hash_of_token(authorization)).first():
        reader.devices.exclude(pk=own.pk).delete()


def _revoke_code(reader: Reader) -> None:
    Reader.objects.filter(pk=reader.pk).update(code_hash=None, code_expires_at=None)


def _refuse_if_full(reader: Reader) -> None:
    if reader.devices.count() >= MAX_DEVICES_PER_READER:
        raise Conflict(f"A reader may have {MAX_DEVICES_PER_READER} devices. Sign the others out first.")


def _random_group() -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(CHARACTERS_PER_GROUP))


def _hash_of_code(typed: str) -> str:
    """Hashes a code with the site's key, because a plain hash of so short a code could be reversed by brute force."""
    normalised = unicodedata.normalize("NFKC", typed).upper().translate(LOOK_ALIKES)
    code = "".join(character for character in normalised if character.isalnum())
    return salted_hmac("device code", code, algorithm="sha256").hexdigest()
