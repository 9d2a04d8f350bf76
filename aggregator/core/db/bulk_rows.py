"""Writes many rows with one statement, for the paths that store polled posts.

`bulk_create` and `bulk_update` take longer to build a statement than the database takes to run it. These functions
send no signals, and take only the plain values that our fields hold. Each writes at once and raises its own errors.

PostgreSQL is sent the rows as one JSON array. COPY would be a little quicker, but the server never ends a COPY from a
machine that has been cut off, and so would keep that machine's locks.
"""

from collections.abc import Iterable, Mapping, Sequence
from types import NoneType
from typing import Any, TypeVar

import orjson
from django.db import connection, connections
from django.db.models import Model

from aggregator.core.db.fields import assign_changed

M = TypeVar("M", bound=Model)

Row = Mapping[str, Any]  # values by column name

SQLITE_TYPES = {NoneType, str, int, float, bool}  # which its driver takes without the field's help


def insert_rows(instances: Sequence[Model]) -> None:
    """Inserts model instances. Those without an id are given one, in order."""
    if not instances:
        return
    model = type(instances[0])
    if connection.vendor != "postgresql":
        model._default_manager.bulk_create(instances)
        return
    needs_id = instances[0].pk is None
    columns = [field.attname for field in model._meta.concrete_fields if not (needs_id and field.primary_key)]
    rows = [{column: getattr(instance, column) for column in columns} for instance in instances]
    if needs_id:
        with connection.cursor() as cursor:
            cursor.execute(f"{_insert_sql(model, columns)} RETURNING id", [_as_json(rows)])
            for instance, (new_id,) in zip(instances, cursor.fetchall(), strict=True):
                instance.pk = new_id
    else:
        insert_values(model, rows)
    for instance in instances:
        instance._state.adding = False
        instance._state.db = "default"


def insert_values(model: type[Model], rows: Sequence[Row]) -> None:
    """Inserts rows for which nobody needs a model instance. All must have the same columns, in the same order."""
    if rows:
        _execute(_insert_sql(model, list(rows[0])), model, rows)


def upsert(model: type[Model], rows: Sequence[Row], unique: Sequence[str], *, adding: bool = False) -> None:
    """Inserts rows. One whose `unique` columns are taken replaces the other values, or with `adding` adds to them."""
    if not rows:
        return
    assignments = []
    for column in rows[0]:
        if column not in unique:
            old_value_plus = f'{model._meta.db_table}."{column}" + ' if adding else ""
            assignments.append(f'"{column}" = {old_value_plus}excluded."{column}"')
    on_conflict = f"ON CONFLICT ({_quoted(unique)}) DO UPDATE SET {', '.join(assignments)}"
    _execute(f"{_insert_sql(model, list(rows[0]))} {on_conflict}", model, rows)


def update_rows(instances: Sequence[Model], field_names: Sequence[str] = ()) -> None:
    """Saves the named fields of each instance, or all of their fields if none is named."""
    if not instances:
        return
    model = type(instances[0])
    table = model._meta.db_table
    key = model._meta.pk.attname
    fields: list[Any] = [model._meta.get_field(name) for name in field_names] or list(model._meta.concrete_fields)
    columns = [field.attname for field in fields if not field.primary_key]
    rows = [{column: getattr(instance, column) for column in (*columns, key)} for instance in instances]
    if connection.vendor == "postgresql":
        assignments = ", ".join(f'"{column}" = new."{column}"' for column in columns)
        sql = f'UPDATE {table} old SET {assignments} FROM {_json_table(model)} new WHERE old."{key}" = new."{key}"'
    else:
        assignments = ", ".join(f'"{column}" = %s' for column in columns)
        sql = f'UPDATE {table} SET {assignments} WHERE "{key}" = %s'
    _execute(sql, model, rows)


def update_changed(edits: Mapping[M, Row]) -> dict[M, set[str]]:
    """Sets and saves the values that differ on each instance, and returns the names of those fields."""
    changed_fields = {instance: assign_changed(instance, **values) for instance, values in edits.items()}
    instances_by_fields: dict[tuple[str, ...], list[M]] = {}
    for instance, names in changed_fields.items():
        if names:
            instances_by_fields.setdefault(tuple(sorted(names)), []).append(instance)
    for field_names, instances in instances_by_fields.items():
        update_rows(instances, field_names)
    return changed_fields


def _insert_sql(model: type[Model], columns: Sequence[str]) -> str:
    if connection.vendor == "postgresql":
        source = f"SELECT {_quoted(columns)} FROM {_json_table(model)}"
    else:
        source = f"VALUES ({', '.join(['%s'] * len(columns))})"
    return f"INSERT INTO {model._meta.db_table} ({_quoted(columns)}) {source}"


def _json_table(model: type[Model]) -> str:
    """Returns the PostgreSQL expression that reads one JSON parameter as rows of the model's table."""
    return f"json_populate_recordset(NULL::{model._meta.db_table}, %s)"


def _execute(sql: str, model: type[Model], rows: Sequence[Row]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(sql, [_as_json(rows)])
        else:
            cursor.executemany(sql, _as_sqlite_parameters(model, rows))


def _as_json(rows: Sequence[Row]) -> str:
    return orjson.dumps(rows).decode()


def _as_sqlite_parameters(model: type[Model], rows: Sequence[Row]) -> list[list[Any]]:
    database = connections["default"]
    fields: list[Any] = [model._meta.get_field(column) for column in rows[0]]
    parameters = []
    for row in rows:
        values = list(row.values())
        for position, value in enumerate(values):
            if type(value) not in SQLITE_TYPES:
                values[position] = fields[position].get_db_prep_save(value, database)
        parameters.append(values)
    return parameters


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
