"""Finds out which of a row's fields a set of new values would change."""

from typing import Any

from django.db.models import Model


def assign_changed(row: Model, **values: Any) -> set[str]:
    """Sets the fields whose values differ, and returns their names for `row.save(update_fields=...)`.

    Nothing is written here. Django saves nothing when it is given no names.
    """
    changed = {name for name, value in values.items() if getattr(row, name) != value}
    for name in changed:
        setattr(row, name, values[name])
    return changed
