"""Types, fields and arguments made from the domain's own declarations."""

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
from strawberry.utils.str_converters import to_camel_case

from aggregator.core.parameters import Parameter, Parameters
from aggregator.feeds.attachments import Bytes
from aggregator.queries.listings.public_fields import PublicField

T = TypeVar("T")

RENAMED = {"after": "listed_after", "before": "listed_before"}  # Relay has those names for its cursors


@cache
def type_of(kind: Any) -> Any:
    """The GraphQL type for a Python one, in which the domain's dataclasses and enums may stand."""
    if get_origin(kind) is list:
        return list[type_of(get_args(kind)[0])]  # type: ignore[misc]
    if kind is Bytes:
        return float
    if get_origin(kind) in (Union, UnionType):
        (inner,) = set(get_args(kind)) - {NoneType}
        return type_of(inner) | None
    if issubclass(kind, TextChoices):  # as strawberry-django gives a column's choices
        return str
    if issubclass(kind, StrEnum):
        return strawberry.enum(kind)
    if isinstance(kind, type) and is_dataclass(kind):
        annotations = {name: type_of(inner) for name, inner in get_type_hints(kind).items()}
        return strawberry.type(type(kind.__name__, (), {"__annotations__": annotations}))
    return kind


def with_fields(public: Sequence[PublicField]) -> Callable[[type[T]], type[T]]:
    """Adds to a strawberry-django type the public fields that it does not define itself."""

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
    """Gives a field an argument for each parameter. Its resolver gets them all, checked, as `asked`."""

    declared = {name: it for name, it in declaration.declared().items() if name not in without}

    def decorate(resolver: Callable[..., T]) -> Callable[..., T]:
        @wraps(resolver)
        def resolve(*args: Any, **arguments: Any) -> T:
            given = {name: arguments.pop(RENAMED.get(name, name), None) for name in declared}
            return resolver(*args, asked=declaration.parse(given), **arguments)

        signature = inspect.signature(resolver)
        own = [argument for name, argument in signature.parameters.items() if name != "asked"]
        added = [_argument(RENAMED.get(name, name), parameter) for name, parameter in declared.items()]
        resolve.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        return resolve

    return decorate


def resolve_directly(schema: strawberry.Schema, kind: type, public: Sequence[PublicField]) -> None:
    """Strawberry prepares arguments and async code for each field of each row, which is a third of a page's time."""
    fields = schema._schema.type_map[kind.__name__].fields  # type: ignore[attr-defined]
    for field in public:
        fields[to_camel_case(field.name)].resolve = _resolver(field)


def _resolver(field: PublicField) -> Callable[[Any, Any], Any]:
    name, value = field.name, field.value
    if not value or name == "blog":  # a whole blog here, and not its summary
        return lambda root, info: getattr(root, name)
    return lambda root, info: value(root, info.context.viewer)


def _django_field(field: PublicField) -> Any:
    """With hints, by which the optimiser loads only what a query needs."""
    hints: Any = {"only": field.columns, "select_related": field.relations, "prefetch_related": field.prefetch}
    return strawberry_django.field(description=field.description or None, **(hints if field.value else {}))


def _argument(name: str, parameter: Parameter) -> inspect.Parameter:
    kind = type_of(list[parameter.kind.type] if parameter.many else parameter.kind.type)  # type: ignore[name-defined]
    annotation = Annotated[kind | None, strawberry.argument(description=parameter.description)]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
