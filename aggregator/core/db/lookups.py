"""Builds conditions and expressions for which Django's own are too slow."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.db import connection
from django.db.models import Func, IntegerField, Q
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce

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


def unindexed(field: str) -> Coalesce:
    """Returns an expression that equals a column but has no index.

    Asked to sort or group by an indexed column, a planner may walk through the whole index to find a few rows.
    """
    return Coalesce(field, field)


class ByteLength(Func):
    """The length of a text in bytes. `Length` counts characters, for which the database must unpack the whole text."""

    function = "OCTET_LENGTH"
    output_field = IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **options: Any) -> Any:
        """SQLite has that function only from version 3.43 on."""
        return self.as_sql(compiler, connection, template="LENGTH(CAST(%(expressions)s AS BLOB))", **options)
