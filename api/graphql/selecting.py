"""Loading what a query selects, and no more."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from strawberry.types.nodes import SelectedField, Selection
from strawberry_django.optimizer import OptimizerStore, optimize

from api.graphql.context import Info

BLOG_SUMMARY = {"id", "name", "url", "__typename"}  # what REST gives of a post's blog


def loader(info: Info, *for_paging: str) -> Callable[[QuerySet[Any]], QuerySet[Any]]:
    return lambda rows: optimize(rows, info, store=OptimizerStore.with_hints(only=["id", *for_paging]))


def selects(info: Info, *names: str) -> bool:
    """At any depth."""
    return any(name in names for _, name in _selected(info.selected_fields))


def selects_blog_details(info: Info) -> bool:
    """Some of these change with no entry in the change log."""
    return any(parent == "blog" and name not in BLOG_SUMMARY for parent, name in _selected(info.selected_fields))


def _selected(selections: Sequence[Selection], parent: str = "") -> Iterator[tuple[str, str]]:
    """The name of each field, at any depth, with its parent's."""
    for selection in selections:
        if isinstance(selection, SelectedField):
            yield parent, selection.name
            yield from _selected(selection.selections, selection.name)
        else:
            yield from _selected(selection.selections, parent)
