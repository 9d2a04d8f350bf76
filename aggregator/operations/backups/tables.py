"""Defines the parts of the backup format that saving and restoring share."""

from django.db.migrations.state import ProjectState
from django.db.models import Model

FORMAT = "blogwire backup 1"
END = {"end": True}
LEFT_OUT_MODELS = ("SecretKey", "Snapshot")  # A restored site makes both again.
MAX_ROWS_IN_MEMORY = 200


def tables_of(state: ProjectState) -> dict[str, type[Model]]:
    """Returns the models that a backup holds, by the names of their tables."""
    tables = {}
    for model in state.apps.get_models(include_auto_created=True):
        if not model._meta.proxy and model.__name__ not in LEFT_OUT_MODELS:
            tables[model._meta.db_table] = model
    return tables
