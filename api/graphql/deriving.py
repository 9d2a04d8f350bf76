"""Derives GraphQL types, fields and arguments from the domain's own declarations."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import is_dataclass
from enum import StrEnum
from functools import cache, wraps
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import strawberry
import strawberry_django
from django.db.models import TextChoices

from aggregator.core.parameters import Parameter, Parameters
from aggregator.feeds.attachments import Bytes
from aggregator.queries.listings.public_fields import PublicField

T = TypeVar("T")

# Relay uses the names "after" and "before" for its cursors.
ARGUMENT_NAMES = {"after": "listed_after", "before": "listed_before"}


@cache
def type_of(kind: Any) -> Any:
    """Returns the strawberry type for a Python type, which may contain the domain's dataclasses and enums."""
    if get_origin(kind) is list:
        return list[type_of(get_args(kind)[0])]  # type: ignore[misc]
    if kind is Bytes:
        return float
    if get_origin(kind) in (Union, UnionType):
        (inner,) = set(get_args(kind)) - {NoneType}
        return type_of(inner) | None
    if issubclass(kind, TextChoices):  # strawberry-django shows a column's choices as strings too.
        return str
    if issubclass(kind, StrEnum):
        return strawberry.enum(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        annotations = {name: type_of(inner) for name, inner in get_type_hints(kind).items()}
        return strawberry.type(type(kind.__name__, (), {"__annotations__": annotations}))
    return kind


def with_fields(public: Sequence[PublicField]) -> Callable[[type[T]], type[T]]:
    """Returns a decorator that adds to a strawberry-django type the public fields that it does not define itself."""

    def decorate(cls: type[T]) -> type[T]:
        annotations = {}
        for field in public:
            if field.name not in cls.__annotations__:
                annotations[field.name] = type_of(field.type) if field.type else strawberry.auto
                setattr(cls, field.name, _django_field(field))
        cls.__annotations__ = annotations | cls.__annotations__
        return cls

    return decorate


def with_arguments(
    declaration: type[Parameters], without: Collection[str] = ()
) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Returns a decorator that adds an argument to a field for each declared parameter.

    The resolver receives them all, checked, as one instance of the declaration in its argument `query`.
    """
    declared = {name: parameter for name, parameter in declaration.declared().items() if name not in without}

    def decorate(resolver: Callable[..., T]) -> Callable[..., T]:
        @wraps(resolver)
        def resolve(*args: Any, **arguments: Any) -> T:
            given = {name: arguments.pop(ARGUMENT_NAMES.get(name, name), None) for name in declared}
            return resolver(*args, query=declaration.parse(given), **arguments)

        signature = inspect.signature(resolver)
        own = [argument for name, argument in signature.parameters.items() if name != "query"]
        added = [_argument(ARGUMENT_NAMES.get(name, name), parameter) for name, parameter in declared.items()]
        resolve.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        return resolve

    return decorate


def _django_field(field: PublicField) -> Any:
    """Returns a field for strawberry-django. A computed one has hints, which tell the optimiser what it must load."""
    hints: dict[str, Any] = {}
    if field.value:
        hints = {"only": field.columns, "select_related": field.relations, "prefetch_related": field.prefetch}
    return strawberry_django.field(description=field.description or None, **hints)


def _argument(name: str, parameter: Parameter) -> inspect.Parameter:
    kind = type_of(list[parameter.kind.type] if parameter.many else parameter.kind.type)  # type: ignore[name-defined]
    annotation = Annotated[kind | None, strawberry.argument(description=parameter.description)]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
