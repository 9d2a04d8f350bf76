"""Finds out what a query selects, so that a resolver loads that and no more."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import fields
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from django.db.models import Model, QuerySet
from strawberry.types.nodes import SelectedField, Selection
from strawberry.utils.str_converters import to_camel_case
from strawberry_django.optimizer import OptimizerStore, optimize

from aggregator.queries.listings.public_fields import BlogSummary
from api.graphql.context import Info

# These are what REST shows of a post's blog.
BLOG_SUMMARY_FIELDS = {"__typename", *(to_camel_case(field.name) for field in fields(BlogSummary))}


def _loader_key(info: Info, *arguments: Hashable) -> Hashable:
    path_without_indexes = tuple(step for step in info.path.as_list() if isinstance(step, str))
    return info.context.selection_key, path_without_indexes, arguments


@cached(LRUCache(200), _loader_key, Lock())
def column_loader(info: Info, model: type[Model], *also_load: str) -> Callable[[QuerySet[Any]], QuerySet[Any]]:
    """Returns a function that makes a queryset load only the columns and relations that the field being resolved needs.

    strawberry-django's optimiser takes about as long as all the rest of a request for a page. So its result is kept for
    each field of each query, as an unfiltered queryset with which others are combined.
    """
    hints = OptimizerStore.with_hints(only=["id", *also_load])
    optimised = optimize(model._default_manager.all(), info, store=hints)
    return lambda rows: optimised & rows


class SelectedFields:
    """Knows the names of the fields that a query selects, at any depth below the field being resolved."""

    def __init__(self, info: Info) -> None:
        self._parents_and_names = set(_walk(info.selected_fields))

    def has_any(self, *names: str) -> bool:
        return any(name in names for _, name in self._parents_and_names)

    def has_blog_details(self) -> bool:
        """Returns whether the query selects more of a post's blog than REST shows."""
        return any(parent == "blog" and name not in BLOG_SUMMARY_FIELDS for parent, name in self._parents_and_names)


def _walk(selections: Sequence[Selection], parent: str = "") -> Iterator[tuple[str, str]]:
    """Yields the name of each field's parent, and the field's own name."""
    for selection in selections:
        if isinstance(selection, SelectedField):
            yield parent, selection.name
            yield from _walk(selection.selections, selection.name)
        else:
            yield from _walk(selection.selections, parent)
