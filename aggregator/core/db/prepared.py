"""Runs a hot query without building it again each time.

The ORM takes several times as long to build a query as the database takes to run it. So a function under `@prepared`
is called once for each shape of its arguments, with placeholders for their values, and its SQL is kept:

    @prepared
    def posts_of(blog_ids: list[int]) -> QuerySet[Post]:
        return Post.objects.filter(blog__in=blog_ids)

The function must only hand its positional arguments to the ORM. It must not look at them, or read anything else that
can change, such as the clock. A call that `placeholders.py` cannot prove safe goes to the ORM as it stands, and the
test suite compares the rows of every statement with the ORM's.

Use this only where a profile shows that building the query matters.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache, wraps
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from django.db.models import Q, QuerySet

from aggregator.core.db.placeholders import NotProvable, ValueType, placeholder_for, value_type_of
from aggregator.core.db.statements import Statement

T = TypeVar("T")

MAX_STATEMENTS = 200


class LazyQuery(Generic[T]):
    """A call that builds a queryset or a condition, put off until its SQL is needed. It may be a child of a `Q`.

    The positional arguments are values, lists for `__in`, conditions and other lazy queries. The keyword arguments
    are part of the query's shape, so each new value of one is prepared separately.
    """

    conditional = True  # lets Django accept it in a filter

    def __init__(self, build: Callable[..., T], /, *args: Any, **fixed: Hashable) -> None:
        self.build = build
        self.args = args
        self.fixed = fixed

    def make(self) -> T:
        args = [arg.make() if isinstance(arg, LazyQuery) else arg for arg in self.args]
        return self.build(*args, **self.fixed)

    def resolve_expression(self, *args: Any, **options: Any) -> Any:
        expression: Any = self.make()
        return expression.resolve_expression(*args, **options)


def prepared(build: Callable[..., QuerySet[Any, T]]) -> Callable[..., list[T]]:
    """Turns a function that builds a queryset into one that returns the queryset's rows."""

    @wraps(build)
    def rows(*args: Any, **fixed: Hashable) -> list[T]:
        return rows_of(LazyQuery(build, *args, **fixed))

    return rows


def rows_of(query: LazyQuery[QuerySet[Any, T]]) -> list[T]:
    values: list[Any] = []
    try:
        statement = _statement_for(_shape_of(query, values))
    except NotProvable:
        statement = None
    if statement is None or not statement.can_run():
        return list(query.make())
    return statement.run(values)


class _CallShape(NamedTuple):
    build: Callable[..., Any]
    args: tuple[Any, ...]
    fixed: tuple[tuple[str, Hashable], ...]


class _ConditionShape(NamedTuple):
    connector: str
    negated: bool
    children: tuple[tuple[str | None, Any], ...]  # each child's lookup, or None for a nested condition, and its shape


def _shape_of(argument: Any, values: list[Any]) -> Any:
    """Returns a hashable outline of an argument, and appends the values that it holds to `values`."""
    if isinstance(argument, LazyQuery):
        args = tuple([_shape_of(arg, values) for arg in argument.args])
        return _CallShape(argument.build, args, tuple(argument.fixed.items()))
    if type(argument) is Q:
        children = []
        for child in argument.children:
            lookup, value = child if isinstance(child, tuple) else (None, child)
            children.append((lookup, _shape_of(value, values)))
        return _ConditionShape(argument.connector, argument.negated, tuple(children))
    # The ORM writes different SQL for None, for a boolean and for an empty list, so these stay in the shape.
    if argument is None or isinstance(argument, bool):
        return argument
    if isinstance(argument, list | tuple | set | frozenset) and not argument:
        return ()
    value_type = value_type_of(argument)
    values.append(argument)
    return value_type


def _with_placeholders(shape: Any, positions: Iterator[int]) -> Any:
    """Rebuilds an argument from its shape, with a placeholder where each value was."""
    if isinstance(shape, ValueType):
        return placeholder_for(next(positions), shape)
    if isinstance(shape, _CallShape):
        args = [_with_placeholders(arg, positions) for arg in shape.args]
        return LazyQuery(shape.build, *args, **dict(shape.fixed))
    if isinstance(shape, _ConditionShape):
        children = []
        for lookup, child_shape in shape.children:
            child = _with_placeholders(child_shape, positions)
            children.append(child if lookup is None else (lookup, child))
        return Q(*children, _connector=shape.connector, _negated=shape.negated)
    return shape


@lru_cache(maxsize=MAX_STATEMENTS)
def _statement_for(shape: _CallShape) -> Statement | None:
    """Returns None for a shape that has to go to the ORM."""
    try:
        return Statement(_with_placeholders(shape, count()).make())
    except Exception:
        # Many lookups refuse a placeholder, each in its own way. If the query itself is wrong, the ORM says so next.
        return None
