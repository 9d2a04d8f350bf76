"""Builds conditions that Django's own lookups build too slowly."""

from collections.abc import Iterable

import orjson
from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

LAST_CHARACTER = "\U0010ffff"


def among(values: Iterable[int] | Iterable[str], field: str = "pk") -> Q:
    """Matches what `field__in=values` matches, but sends the values as one JSON parameter.

    Django takes longer to prepare a thousand values than the database takes to look them up. Do not join this to
    another condition with OR, because PostgreSQL then uses no index for it.
    """
    listed = list(values)
    if not listed:
        return Q((f"{field}__in", []))
    table = "json_array_elements_text(%s::json)" if connection.vendor == "postgresql" else "json_each(%s)"
    column_type = "bigint" if isinstance(listed[0], int) else "text"
    subquery = RawSQL(f"SELECT CAST(value AS {column_type}) FROM {table}", [orjson.dumps(listed).decode()])
    return Q((f"{field}__in", subquery))


def starts_with(field: str, start: str) -> Q:
    """Matches what `field__startswith=start` matches, as a range that an index can seek.

    On PostgreSQL the column must have the collation "C".
    """
    return Q((f"{field}__gte", start), (f"{field}__lt", start + LAST_CHARACTER))
