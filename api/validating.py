"""Checks what a client sent against a serializer, for either API."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.core.parameters import refuse_unknown

Serializer = serializers.Serializer[Any]

CODES_BY_DRF_CODE = {"blank": Code.EMPTY_VALUE, "max_length": Code.TOO_LONG}


def checked_body(given: Any, serializer: type[Serializer], *, partial: bool) -> dict[str, Any]:
    """Returns the checked fields, or raises Invalid. A `partial` body may leave out any field."""
    checked = serializer(data=given, partial=partial)
    if isinstance(given, Mapping):
        writable = [name for name, field in checked.fields.items() if not field.read_only]
        refuse_unknown(given, writable, "field")
    if not checked.is_valid():
        name, reasons = next(iter(checked.errors.items()))
        reason = _first_reason(reasons)
        raise Invalid("body" if name == "non_field_errors" else name, reason, CODES_BY_DRF_CODE.get(reason.code))
    return checked.validated_data


def _first_reason(errors: Any) -> Any:
    """Returns the first `ErrorDetail` in DRF's nested lists and dictionaries of errors."""
    if isinstance(errors, str):
        return errors
    inner = list(errors.values()) if isinstance(errors, dict) else errors
    return _first_reason(inner[0])
