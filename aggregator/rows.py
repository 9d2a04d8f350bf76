"""Writing many rows at the cost of the writing alone.

For rows by the hundred, `bulk_update` spends ten times longer building its CASE expressions than the database does
running them.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connections, models


def update_rows(rows: Sequence[models.Model], names: Sequence[str]) -> None:
    if not rows:
        return
    connection, meta = connections["default"], rows[0]._meta
    quote = connection.ops.quote_name
    fields: list[Any] = [*map(meta.get_field, names), meta.pk]
    *assignments, where = (f"{quote(field.column)} = %s" for field in fields)
    values = [[field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields] for row in rows]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {', '.join(assignments)} WHERE {where}", values)
