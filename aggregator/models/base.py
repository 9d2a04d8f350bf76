"""Loads the rows of a page of posts faster than Django does."""

from collections.abc import Collection
from typing import Any, Self

from django.db import models
from django.db.models.base import ModelState


class QuickModel(models.Model):
    """A model whose loaded rows skip `__init__`, and so its `pre_init` and `post_init` signals.

    Only `Post` and `Blog` use it. An uncached page of posts loads forty of those, and takes about a quarter longer
    without it. A subclass must have no `__init__` of its own, and no field whose descriptor changes a value as it is
    set. `tests/aggregator/models/test_quick_loading.py` compares its rows with Django's.
    """

    class Meta:
        abstract = True

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:
        state = ModelState()
        state.adding = False
        state.db = db
        row = cls.__new__(cls)
        row._state = state
        vars(row).update(zip(field_names, values, strict=True))
        return row
