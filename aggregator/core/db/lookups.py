"""Conditions that Django's own lookups make too slowly."""

from collections.abc import Iterable

import orjson
from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL


def among(values: Iterable[int] | Iterable[str], field: str = "pk") -> Q:
    """As `__in`, which takes longer to prepare a thousand values than the database takes to look them up."""
    if not (listed := list(values)):
        return Q((f"{field}__in", []))
    rows = "json_array_elements_text(%s::json)" if connection.vendor == "postgresql" else "json_each(%s)"
    kind = "bigint" if isinstance(listed[0], int) else "text"
    return Q((f"{field}__in", RawSQL(f"SELECT CAST(value AS {kind}) FROM {rows}", [orjson.dumps(listed).decode()])))
