"""Adds, lists and signs out a reader's devices. Each has a token of its own, and joins by a code that is typed."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict, Invalid, Missing
from aggregator.models import Caller, Reader
from aggregator.people.readers import app_passwords, typed_secrets
from aggregator.people.readers.merging import merge
from aggregator.people.readers.syncing import locked_reader
from aggregator.store.credentials import new_device, new_reader, token_in

MAX_DEVICES_PER_READER = 20
CODE_LIFETIME = timedelta(minutes=10)
MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class DeviceCode:
    code: str
    expires_at: datetime


@dataclass(frozen=True)
class ReaderDevice:
    id: int
    name: str
    created_at: datetime
    seen_on: date | None
    is_current: bool


def devices_of(reader: Reader) -> list[ReaderDevice]:
    return [
        ReaderDevice(device.pk, device.name, device.created_at, device.seen_on, device.pk == reader.device_id)
        for device in reader.devices.order_by("pk")
    ]


def start_reader(device_name: str) -> str:
    """Creates a reader, and returns the token of their first device."""
    return new_reader(_checked_name(device_name))


def new_code(reader: Reader) -> DeviceCode:
    """Issues a code by which a device can join the reader. Any earlier code stops working."""
    _refuse_if_full(reader)
    code = typed_secrets.new_secret(groups=3, group_length=3)  # That makes 45 bits.
    expires_at = timezone.now() + CODE_LIFETIME
    Reader.objects.filter(pk=reader.pk).update(code_hash=_hash_of_code(code), code_expires_at=expires_at)
    return DeviceCode(code, expires_at)


@transaction.atomic
def join(code: str, device_name: str, caller: Caller, authorization: str) -> str:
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
        raise Invalid(
            "code",
            "this code is mistyped, used or too old. Get a new one on the other device",
            Code.INVALID_DEVICE_CODE,
        )
    _revoke_code(reader)
    if other is None or other == reader:
        _refuse_if_full(reader)
        return new_device(reader, _checked_name(device_name))
    _merge_within_limits(reader, locked_reader(other))
    return token_in(authorization)


def _merge_within_limits(reader: Reader, other: Reader) -> None:
    try:
        if reader.devices.count() + other.devices.count() > MAX_DEVICES_PER_READER:
            raise Conflict(f"A reader may have {MAX_DEVICES_PER_READER} devices.", Code.TOO_MANY_DEVICES)
        merge(reader, other)
    except Conflict as limit:
        raise Conflict(f"Nothing was joined, since the two have too much between them. {limit}", limit.code) from None


@transaction.atomic
def sign_out(reader: Reader, device_id: int) -> None:
    """Signs one device out. An unused code goes too, since that device may have made it."""
    _revoke_code(reader)  # This update also locks the reader.
    if not reader.devices.filter(pk=device_id).exists():
        raise Missing("You have no such device.")
    if reader.devices.count() == 1:
        raise Conflict(
            "Without its last device, this reader could never be reached again. Delete the reader instead.",
            Code.LAST_DEVICE,
        )
    reader.devices.filter(pk=device_id).delete()


@transaction.atomic
def sign_out_other_devices(reader: Reader) -> None:
    """Leaves the device that asks as the only way in. If two devices ask at once, one of them stays."""
    _revoke_code(reader)  # This update also locks the reader.
    if reader.devices.filter(pk=reader.device_id).exists():
        reader.devices.exclude(pk=reader.device_id).delete()
        app_passwords.end(reader)


def _checked_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise Invalid("device_name", f"give at most {MAX_NAME_LENGTH} characters", Code.TOO_LONG)
    return name


def _revoke_code(reader: Reader) -> None:
    Reader.objects.filter(pk=reader.pk).update(code_hash=None, code_expires_at=None)


def _refuse_if_full(reader: Reader) -> None:
    if reader.devices.count() >= MAX_DEVICES_PER_READER:
        raise Conflict(
            f"A reader may have {MAX_DEVICES_PER_READER} devices. Sign some out first.", Code.TOO_MANY_DEVICES
        )


def _hash_of_code(typed: str) -> str:
    """Hashes a code with the site's key, because a plain hash of so short a code could be reversed by brute force."""
    return salted_hmac("device code", typed_secrets.normalised(typed), algorithm="sha256").hexdigest()
