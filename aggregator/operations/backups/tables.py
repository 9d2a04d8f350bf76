"""What both directions need to know of tables: which there are, and the last id that each gave out."""

from django.db import connection
from django.db.migrations.state import ProjectState
from django.db.models import Model

FORMAT = "blogwire backup 1"
END = {"end": True}
STEP = 200  # rows in memory at once


def tables_of(state: ProjectState) -> dict[str, type[Model]]:
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def last_id(model: type[Model]) -> int | None:
    """It may be a deleted row's, which cursors, marks and links still name, so it must not be given out again."""
    if not model._meta.auto_field:
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [model._meta.db_table])
        return max(
            cursor.fetchone()[0] or 0, model._base_manager.order_by("pk").values_list("pk", flat=True).last() or 0
        )


def set_last_id(table: str, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])
