"""Preserves the last id that each table gave out, through backups and migrations.

That id may be a deleted row's, which cursors, marks and links still name, so it must never be given out again.
"""

from typing import Any

from django.db import connection
from django.db.models import Model

_last_ids_by_table: dict[str, int] = {}


def last_id(model: type[Model]) -> int | None:
    """Returns the highest id that the model's table has given out, or None if it gives out none."""
    if not model._meta.auto_field:
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [model._meta.db_table])
        in_sequence = cursor.fetchone()[0]
    in_table = model._base_manager.order_by("pk").values_list("pk", flat=True).last()
    return max(in_sequence or 0, in_table or 0)


def set_last_id(table: str, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])


def note_before_migrating(**kwargs: Any) -> None:
    """Remembers each table's last id for `put_back_after_migrating`.

    To alter a table, Django on SQLite copies it, and the copy knows only of the ids that are still in use.
    """
    if connection.vendor == "sqlite" and "django_migrations" in connection.introspection.table_names():
        with connection.cursor() as cursor:
            _last_ids_by_table.update(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall())


def put_back_after_migrating(**kwargs: Any) -> None:
    with connection.cursor() as cursor:
        while _last_ids_by_table:
            table, last = _last_ids_by_table.popitem()
            cursor.execute("UPDATE sqlite_sequence SET seq = %s WHERE name = %s AND seq < %s", [last, table, last])
