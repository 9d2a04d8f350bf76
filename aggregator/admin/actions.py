"""What an admin can do to a row. Each action is both a button on the row's page and a bulk action."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import Model

from aggregator.core.errors import Refusal

MOST_ONE_BY_ONE = 200
MOST_IN_BULK = 5000


@dataclass(frozen=True)
class Action:
    name: str  # "delete" also answers at Django's own address for deleting, and needs that permission
    label: str
    done: str  # the report, with {} for what it was done to
    run: Callable[..., object]
    fits: Callable[[Any], object] = lambda row: True
    in_bulk: bool = False  # `run` takes a queryset, not a row
    warning: str = ""  # an action that has one asks first
    question: str = ""  # that it then asks too. `run` is given the answer after the row
    note: Callable[[Any], str] = lambda row: ""  # shown beside each row when it asks
    about: Callable[[Any], str] = lambda row: ""  # what its button answers for, which may change while a page is open

    @property
    def most(self) -> int:
        return MOST_IN_BULK if self.in_bulk else MOST_ONE_BY_ONE

    def take(self, rows: Sequence[Model], answer: str = "") -> tuple[list[Model], list[str]]:
        """The rows it was done to, and the refusals. No transaction spans two rows, so no poller waits for long."""
        if self.in_bulk and rows:
            try:
                self.run(type(rows[0])._default_manager.filter(pk__in=[row.pk for row in rows]))
            except Refusal as refusal:
                return [], [str(refusal)]
            return list(rows), []
        done, refusals = [], []
        for row in rows:
            try:
                with suppress(ObjectDoesNotExist):
                    self.run(*((row, answer) if self.question else (row,)))
                    done.append(row)
            except Refusal as refusal:
                refusals.append(f"{row}: {refusal}")
        return done, refusals


def deletion(label: str, done: str, warning: str) -> Action:
    """For rows that are not public, and so are not in the change log."""
    return Action("delete", label, done, lambda row: type(row).objects.filter(pk=row.pk).delete(), warning=warning)
