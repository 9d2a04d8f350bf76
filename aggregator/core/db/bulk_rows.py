"""Writing rows at the cost of the writing alone.

`save`, `bulk_update` and `bulk_create` spend longer building a statement than the database does running it, which
would halve the speed of polling. PostgreSQL gets new rows as JSON: in the middle of a COPY, it would keep the locks of
a machine that had been cut off.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from types import NoneType
from typing import Any

import orjson
from django.db import connections, models

# What each driver takes as it is.
PLAIN = {"sqlite": {NoneType, str, int, float, bool}, "postgresql": {NoneType, str, int, float, bool, datetime}}

Row = Mapping[str, Any]  # by column


def insert_rows(rows: Sequence[models.Model]) -> None:
    """Rows that lack an id are given one, in order."""
    if not rows:
        return
    model, meta = type(rows[0]), rows[0]._meta
    if connections["default"].vendor != "postgresql":
        model._default_manager.bulk_create(rows)
        return
    needs_id = rows[0].pk is None
    columns = [it.attname for it in meta.concrete_fields if not (needs_id and it.primary_key)]
    sql, (values,) = _insert(model, [{name: getattr(row, name) for name in columns} for row in rows])
    if needs_id:
        with connections["default"].cursor() as cursor:
            for row, (number,) in zip(rows, cursor.execute(f"{sql} RETURNING id", values).fetchall(), strict=True):
                row.pk = number
    else:
        write(sql, values)
    for row in rows:
        row._state.adding, row._state.db = False, "default"


def insert_values(model: type[models.Model], rows: Sequence[Row]) -> None:
    """For rows that are many, and need no instance."""
    if rows:
        sql, values = _insert(model, rows)
        write(sql, *values)


def upsert(model: type[models.Model], rows: Sequence[Row], unique: Sequence[str], *, adding: bool = False) -> None:
    """A row that is there already takes the other values, or with `adding` gains them."""
    if rows:
        before = f'{model._meta.db_table}."{{0}}" + ' if adding else ""
        changes = (f'"{{0}}" = {before}excluded."{{0}}"'.format(name) for name in rows[0] if name not in unique)
        sql, values = _insert(model, rows)
        write(f"{sql} ON CONFLICT ({_quoted(unique)}) DO UPDATE SET {', '.join(changes)}", *values)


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
    if connection.vendor == "postgresql" and len(rows) > 1:
        *assignments, where = (f'"{field.column}" = new."{field.column}"' for field in fields)
        source = f"json_populate_recordset(NULL::{meta.db_table}, %s) new"
        values = [{field.column: getattr(row, field.attname) for field in fields} for row in rows]
        write(f"UPDATE {meta.db_table} old SET {', '.join(assignments)} FROM {source} WHERE old.{where}", _json(values))
        return
    *assignments, where = (f'"{field.column}" = %s' for field in fields)
    sql = f"UPDATE {meta.db_table} SET {', '.join(assignments)} WHERE {where}"
    write(sql, *_adapted(([getattr(row, field.attname) for field in fields] for row in rows), fields))


def write(sql: str, *each: Sequence[Any]) -> None:
    """Runs a statement that gives no answer, once for each list of values. It may fail as late as the commit."""
    connection: Any = connections["default"]
    if connection.vendor == "postgresql":
        for values in each:
            connection.write_soon(sql, values)
    elif each:
        with connection.cursor() as cursor:
            cursor.executemany(sql, each)


def _insert(model: type[models.Model], rows: Sequence[Row]) -> tuple[str, Iterable[Sequence[Any]]]:
    """The statement, and its lists of values."""
    table, columns = model._meta.db_table, _quoted(rows[0])
    if connections["default"].vendor == "postgresql":
        source = f"SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s)"
        return f"INSERT INTO {table} ({columns}) {source}", [_json(rows)]
    values = _adapted((row.values() for row in rows), [model._meta.get_field(name) for name in rows[0]])
    return f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(rows[0]))})", values


def _json(rows: Sequence[Row]) -> list[str]:
    return [orjson.dumps(rows).decode()]


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _adapted(rows: Iterable[Iterable[Any]], fields: Sequence[Any]) -> Iterator[list[Any]]:
    connection = connections["default"]
    plain = PLAIN[connection.vendor]
    for values in rows:
        yield [
            value if type(value) in plain else field.get_db_prep_save(value, connection)
            for field, value in zip(fields, values, strict=True)
        ]
