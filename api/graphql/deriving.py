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
from rest_framework import serializers
from strawberry.scalars import JSON

from aggregator.core.error_codes import Code
from aggregator.core.parameters import Parameter, Parameters
from aggregator.feeds.attachments import Bytes
from aggregator.queries.listings.public_fields import PublicField
from api.graphql.errors import ErrorCode
from api.validating import Serializer

T = TypeVar("T")

# Relay uses the names "after" and "before" for its cursors.
ARGUMENT_NAMES = {"after": "listed_after", "before": "listed_before"}
TYPES_OF_BODY_FIELDS = {serializers.BooleanField: bool, serializers.CharField: str, serializers.ChoiceField: str}


@cache
def type_of(kind: Any) -> Any:
    """Returns the strawberry type for a Python type, which may contain the domain's dataclasses and enums."""
    if get_origin(kind) is list:
        return list[type_of(get_args(kind)[0])]  # type: ignore[misc]
    if get_origin(kind) is dict:
        return JSON
    if kind is Bytes:
        return float
    if get_origin(kind) in (Union, UnionType):
        (inner,) = set(get_args(kind)) - {NoneType}
        return type_of(inner) | None
    if issubclass(kind, TextChoices):  # strawberry-django shows a column's choices as strings too.
        return str
    if kind is Code:
        return ErrorCode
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

        added = [_argument(ARGUMENT_NAMES.get(name, name), parameter) for name, parameter in declared.items()]
        return _with_signature(resolve, "query", added)

    return decorate


def with_body(serializer: type[Serializer], *, partial: bool) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Returns a decorator that adds an argument to a mutation for each field of a REST body.

    The resolver receives those that were given, still unchecked, as a dictionary in its argument `given`. An argument
    that is left out is absent from it, which differs from one that is null.
    """
    fields = serializer().get_fields()

    def decorate(resolver: Callable[..., T]) -> Callable[..., T]:
        @wraps(resolver)
        def resolve(*args: Any, **arguments: Any) -> T:
            given = {name: arguments.pop(name) for name in fields if name in arguments}
            return resolver(*args, given=given, **arguments)

        added = [_body_argument(name, field, field.required and not partial) for name, field in fields.items()]
        return _with_signature(resolve, "given", added)

    return decorate


def _with_signature(resolve: Callable[..., T], replaced: str, added: list[inspect.Parameter]) -> Callable[..., T]:
    """Shows strawberry the added arguments in place of the one that the decorator fills in."""
    signature = inspect.signature(resolve)
    own = [argument for name, argument in signature.parameters.items() if name != replaced]
    resolve.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
    return resolve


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


def _body_argument(name: str, field: Any, is_required: bool) -> inspect.Parameter:
    kind = _type_of_body_field(field)
    annotation: Any = Annotated[kind if is_required else kind | None, strawberry.argument(description=field.help_text)]
    default = inspect.Parameter.empty if is_required else strawberry.UNSET
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _type_of_body_field(field: Any) -> Any:
    if isinstance(field, serializers.ListField):
        return list[_type_of_body_field(field.child)]  # type: ignore[misc]
    return TYPES_OF_BODY_FIELDS[type(field)]
