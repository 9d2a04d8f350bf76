"""Loading what a query selects, and no more. That is worked out once for each field of each query."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from django.db.models import Model, QuerySet
from strawberry.types.nodes import SelectedField, Selection
from strawberry_django.optimizer import OptimizerStore, optimize

from api.graphql.context import Info

BLOG_SUMMARY = {"id", "name", "url", "__typename"}  # what REST gives of a post's blog


def _field(info: Info, *more: Hashable) -> Hashable:
    return info.context.selection_key, tuple(it for it in info.path.as_list() if isinstance(it, str)), more


@cached(LRUCache(200), _field, Lock())
def loader(info: Info, model: type[Model], *for_paging: str) -> Callable[[QuerySet[Any]], QuerySet[Any]]:
    optimised = optimize(model._default_manager.all(), info, store=OptimizerStore.with_hints(only=["id", *for_paging]))
    return lambda rows: optimised & rows


def selects(info: Info, *names: str) -> bool:
    """At any depth."""
    return any(name in names for _, name in _selected(info))


def selects_blog_details(info: Info) -> bool:
    """Some of these change with no entry in the change log."""
    return any(parent == "blog" and name not in BLOG_SUMMARY for parent, name in _selected(info))


@cached(LRUCache(200), _field, Lock())
def _selected(info: Info) -> set[tuple[str, str]]:
    return set(_names(info.selected_fields))


def _names(selections: Sequence[Selection], parent: str = "") -> Iterator[tuple[str, str]]:
    """The name of each field, at any depth, with its parent's."""
    for selection in selections:
        if isinstance(selection, SelectedField):
            yield parent, selection.name
            yield from _names(selection.selections, selection.name)
        else:
            yield from _names(selection.selections, parent)
