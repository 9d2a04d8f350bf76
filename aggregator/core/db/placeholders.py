"""Decides which values of a prepared query may go to the database without the ORM's help.

The ORM converts each value to suit its field and its lookup: it escapes a pattern for `__iexact`, parses a string that
is compared with a time, and drops None from a list. A prepared query skips all that. So it is used only where there is
nothing to convert: a plain comparison of an integer, text or time column with a value of that very type.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db import models
from django.db.models.expressions import Col, RawSQL
from django.db.models.sql import Query

COMPARISONS = {"exact", "gt", "gte", "lt", "lte"}
FIELDS_BY_TYPE: dict[type, Any] = {
    int: models.IntegerField,
    str: models.CharField | models.TextField,
    datetime: models.DateTimeField,
}
MAX_INTEGER = 2**63 - 1  # SQLite refuses a larger one, where the ORM knows that no row can match


class NotProvable(Exception):
    """The ORM might treat a value differently from how a prepared query would."""


class ValueType(NamedTuple):
    of: type
    is_list: bool


class Placeholder(NamedTuple):
    """Stands among a statement's parameters for the call's value at this position."""

    position: int
    value_type: ValueType


def value_type_of(value: Any) -> ValueType:
    """Raises NotProvable unless the value is an integer, a string, an aware time, or a list of integers or strings."""
    if isinstance(value, str):
        return ValueType(str, is_list=False)
    if type(value) is int and abs(value) <= MAX_INTEGER:
        return ValueType(int, is_list=False)
    if type(value) is datetime and value.tzinfo is not None:
        return ValueType(datetime, is_list=False)
    if isinstance(value, list | tuple | set | frozenset):
        types = set(map(type, value))
        if types == {str}:
            return ValueType(str, is_list=True)
        if types == {int} and max(map(abs, value)) <= MAX_INTEGER:
            return ValueType(int, is_list=True)
    raise NotProvable


def placeholder_for(position: int, value_type: ValueType) -> RawSQL:
    return RawSQL("%s", [Placeholder(position, value_type)])


def placeholders_among(params: Iterable[Any]) -> Counter[Placeholder]:
    return Counter(param for param in params if isinstance(param, Placeholder))


def proven_placeholders(query: Query) -> Counter[Placeholder]:
    """Counts the query's placeholders. Raises NotProvable if any of them is not in a plain comparison."""
    return Counter(_plainly_compared(query))


def _plainly_compared(node: Any) -> Iterator[Placeholder]:
    """Walks a query and its subqueries, and raises NotProvable at a placeholder that is used in any other way."""
    if _placeholder_in(node):
        raise NotProvable
    if isinstance(node, models.Lookup) and (placeholder := _placeholder_in(node.rhs)):
        if not _is_plain(node, placeholder.value_type):
            raise NotProvable
        yield placeholder
        return
    for child in _children_of(node):
        yield from _plainly_compared(child)


def _children_of(node: Any) -> list[Any]:
    if isinstance(node, Query):
        return [node.where, *node.annotations.values(), *node.combined_queries]
    if hasattr(node, "get_source_expressions"):
        return node.get_source_expressions()
    return []


def _placeholder_in(expression: Any) -> Placeholder | None:
    if isinstance(expression, RawSQL) and expression.params and isinstance(expression.params[0], Placeholder):
        return expression.params[0]
    return None


def _is_plain(lookup: models.Lookup, value_type: ValueType) -> bool:
    allowed_lookups = {"in"} if value_type.is_list else COMPARISONS
    if lookup.lookup_name not in allowed_lookups or not isinstance(lookup.lhs, Col):
        return False
    field = lookup.lhs.target
    while isinstance(field, models.ForeignKey):
        field = field.target_field
    return isinstance(field, FIELDS_BY_TYPE[value_type.of])
