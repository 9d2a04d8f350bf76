"""Writing rows at the cost of the writing alone.

`save`, `bulk_update` and `bulk_create` spend longer building a statement than the database does running it, which
would halve the speed of polling.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from types import NoneType
from typing import Any

from django.db import connections, models

# What each driver takes as it is.
PLAIN = {"sqlite": {NoneType, str, int, float, bool}, "postgresql": {NoneType, str, int, float, bool, datetime}}


def insert_rows(rows: Sequence[models.Model]) -> None:
    """Rows that lack an id are given one, in order."""
    if not rows:
        return
    connection, meta = connections["default"], rows[0]._meta
    if connection.vendor != "postgresql":
        type(rows[0])._default_manager.bulk_create(rows)
        return
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in meta.concrete_fields)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if rows[0].pk is None:
            sql = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
            cursor.execute(sql, [meta.db_table, len(rows)])
            for row, (number,) in zip(rows, cursor.fetchall(), strict=True):
                row.pk, row._state.adding = number, False
        with cursor.copy(f"COPY {meta.db_table} ({columns}) FROM STDIN") as copy:
            for values in _values(rows, meta.concrete_fields):
                copy.write_row(values)


def save_fields(row: models.Model, **values: Any) -> set[str]:
    """Sets and writes the values that differ, and names them."""
    changed = sorted(name for name, value in values.items() if getattr(row, name) != value)
    for name in changed:
        setattr(row, name, values[name])
    if changed:
        update_rows([row], changed)
    return set(changed)


def update_rows(rows: Sequence[models.Model], names: Sequence[str] = ()) -> None:
    """With no names, every column."""
    if not rows:
        return
    connection, meta = connections["default"], rows[0]._meta
    columns = [meta.get_field(name) for name in names] or [it for it in meta.concrete_fields if not it.primary_key]
    fields: list[Any] = [*columns, meta.pk]
    *assignments, where = (f"{connection.ops.quote_name(field.column)} = %s" for field in fields)
    with connection.cursor() as cursor:
        sql = f"UPDATE {meta.db_table} SET {', '.join(assignments)} WHERE {where}"
        values = list(_values(rows, fields))
        if len(values) == 1:  # psycopg's executemany sets up a pipeline, which costs more than one statement does
            cursor.execute(sql, values[0])
        else:
            cursor.executemany(sql, values)


def _values(rows: Sequence[models.Model], fields: Sequence[Any]) -> Iterator[list[Any]]:
    connection = connections["default"]
    plain = PLAIN[connection.vendor]
    for row in rows:
        values = [getattr(row, field.attname) for field in fields]
        yield [
            value if type(value) in plain else field.get_db_prep_save(value, connection)
            for field, value in zip(fields, values, strict=True)
        ]
