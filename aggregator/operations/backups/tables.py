"""What saving and restoring agree on."""

from django.db.migrations.state import ProjectState
from django.db.models import Model

FORMAT = "blogwire backup 1"
END = {"end": True}
LEFT_OUT = ("SecretKey", "Snapshot")  # both are made again
STEP = 200  # rows in memory at once


def tables_of(state: ProjectState) -> dict[str, type[Model]]:
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy and model.__name__ not in LEFT_OUT}
