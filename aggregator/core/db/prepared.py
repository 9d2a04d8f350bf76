"""Queries that are built once for each shape, and after that only run.

The ORM takes several times as long to build a query as the database takes to run it. So a function that builds one is
called once, with slots in place of its values, and its SQL is kept. It must therefore only hand those values to the
ORM, and read nothing else that can change, such as the clock.
"""

from collections.abc import Callable, Hashable, Iterator
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

import orjson
from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import JSONField, Model, Q, QuerySet
from django.db.models.expressions import RawSQL

T = TypeVar("T")

ONE, MANY = (int, str, datetime), (list, tuple, set, frozenset)


class LazyQuery(Generic[T]):
    """A call that builds a queryset or a condition, put off until its SQL is needed. It may stand in a `Q`.

    Its positional arguments are values, lists for `__in`, conditions and other recipes. Its keyword arguments belong to
    its shape, as do None, booleans and whether a list is empty.
    """

    conditional = True

    def __init__(self, build: Callable[..., T], /, *args: Any, **fixed: Hashable) -> None:
        self.build, self.args, self.fixed = build, args, fixed

    def make(self) -> T:
        return self.build(*(it.make() if isinstance(it, LazyQuery) else it for it in self.args), **self.fixed)

    def resolve_expression(self, *args: Any, **options: Any) -> Any:
        return self.make().resolve_expression(*args, **options)  # type: ignore[attr-defined]


def prepared(build: Callable[..., QuerySet[Any, T]]) -> Callable[..., list[T]]:
    """The function then gives the rows. Where it is given what has no shape, such as a queryset, it is just called."""

    @wraps(build)
    def rows(*args: Any, **fixed: Hashable) -> list[T]:
        recipe, values = LazyQuery(build, *args, **fixed), list[Any]()
        try:
            statement = _statement(_shape(recipe, values))
        except Shapeless:
            return list(recipe.make())
        except EmptyResultSet:
            return []
        return statement.run(values)

    return rows


class Shapeless(Exception):
    pass


class Slot(NamedTuple):
    number: int


def _shape(given: Any, values: list[Any]) -> Any:
    """Takes the values out."""
    kind = type(given)
    if given is None or kind is bool:
        return given
    if kind in MANY and not given:
        return ()
    if kind is int and given.bit_length() > 63:  # the ORM knows that no column holds it, and SQLite would fail
        raise Shapeless
    if kind in MANY or isinstance(given, ONE):
        values.append(given)
        return Slot
    if kind is LazyQuery:
        return LazyQuery, given.build, tuple(given.fixed.items()), tuple(_shape(it, values) for it in given.args)
    if kind is not Q:
        raise Shapeless
    children = (it if isinstance(it, tuple) else ("", it) for it in given.children)
    return Q, given.connector, given.negated, tuple((lookup, _shape(it, values)) for lookup, it in children)


def _with_slots(shape: Any, numbers: Iterator[int]) -> Any:
    if shape is Slot:
        return RawSQL("%s", [Slot(next(numbers))])
    if not isinstance(shape, tuple) or not shape:
        return shape
    if shape[0] is LazyQuery:
        _, build, fixed, args = shape
        return LazyQuery(build, *(_with_slots(it, numbers) for it in args), **dict(fixed))
    _, connector, negated, children = shape
    made = ((lookup, _with_slots(it, numbers)) for lookup, it in children)
    return Q(*((lookup, it) if lookup else it for lookup, it in made), _connector=connector, _negated=negated)


@lru_cache(maxsize=200)
def _statement(shape: Any) -> "Statement":
    return Statement(_with_slots(shape, count()).make())


class Statement:
    def __init__(self, rows: QuerySet[Any, Any]) -> None:
        self._rows, self._compiler = rows, rows.query.get_compiler("default")
        sql, self._params = self._compiler.as_sql()
        converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])
        for place, (_, column) in converters.items():
            if isinstance(column.output_field, JSONField):
                converters[place] = [lambda text, *_: text and orjson.loads(text)], column
        vars(self._compiler)["get_converters"] = lambda columns: converters
        self._pieces = (sql % (("\0",) * len(self._params))).replace("%", "%%").split("\0")

    def run(self, values: list[Any]) -> list[Any]:
        """Django still makes the rows, from a compiler that has nothing left to compile."""
        rows, compiler = self._rows.all(), copy(self._compiler)
        compiler.connection = connections["default"]
        filled = self._filled(values, compiler.connection.ops.adapt_datetimefield_value)
        vars(compiler)["as_sql"] = lambda: filled
        vars(rows.query)["get_compiler"] = lambda *args, **options: compiler
        return list(rows)

    def _filled(self, values: list[Any], adapt_time: Callable[[datetime], Any]) -> tuple[str, list[Any]]:
        sql, params = [self._pieces[0]], list[Any]()
        for param, piece in zip(self._params, self._pieces[1:], strict=True):
            value = values[param.number] if isinstance(param, Slot) else param
            if not isinstance(param, Slot) or type(value) not in MANY:
                sql.append("%s")
                params.append(adapt_time(value) if isinstance(value, datetime) else value)
            elif all(type(it) is int for it in value):  # the driver is slow to bind a thousand
                sql.append(",".join(map(str, value)))
            else:
                sql.append(",".join(["%s"] * len(value)))
                params += value
            sql.append(piece)
        return "".join(sql), params


@prepared
def _one_of(which: Q, *, model: type[Model]) -> QuerySet[Any, Any]:
    return model._default_manager.filter(which).order_by().values_list("pk")[:1]


def exists(model: type[Model], *conditions: Q, **lookups: Any) -> bool:
    return bool(_one_of(Q(*conditions, **lookups), model=model))
