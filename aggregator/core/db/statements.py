"""Keeps the SQL of a queryset that has placeholders, and runs it with real values.

This is the one module that relies on the insides of Django's SQL compiler, which is why pyproject.toml holds Django to
one feature release.
"""

from copy import copy
from datetime import datetime
from typing import Any

import orjson
from django.db import connection, connections
from django.db.models import JSONField, QuerySet

from aggregator.core.db.placeholders import NotProvable, Placeholder, placeholders_among, proven_placeholders

GAP = "\0"  # marks the places of the parameters while the SQL is cut into pieces; no SQL contains it


class Statement:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        """Compiles the queryset. Raises NotProvable if a placeholder is used in a way that needs the ORM."""
        self._queryset = queryset
        proven = proven_placeholders(queryset.query)  # before compiling, in which some lookups alter their values
        self._compiler = queryset.query.get_compiler("default")
        sql, self._params = self._compiler.as_sql()
        if not placeholders_among(self._params) <= proven:
            raise NotProvable  # it is somewhere other than in a condition, such as in the ordering
        with_gaps = sql % ((GAP,) * len(self._params))
        self._sql_pieces = with_gaps.replace("%", "%%").split(GAP)
        self._converters = self._row_converters()

    def can_run(self) -> bool:
        """Returns False for a locking query outside a transaction, which is left for Django to refuse."""
        return not self._queryset.query.select_for_update or connection.in_atomic_block

    def run(self, values: list[Any]) -> list[Any]:
        """Returns the rows. Django still makes them, from a copy of the compiler that has nothing left to compile."""
        sql_and_params = self._fill_in(values)
        compiler: Any = copy(self._compiler)
        compiler.connection = connections["default"]  # each thread has its own
        compiler.as_sql = lambda: sql_and_params
        compiler.get_converters = lambda columns: self._converters
        queryset: Any = self._queryset.all()
        queryset.query.get_compiler = lambda *args, **options: compiler
        return list(queryset)

    def _row_converters(self) -> dict[int, Any]:
        """Returns Django's converters for the selected columns, with a quicker one for JSON."""
        columns = [column for column, _, _ in self._compiler.select]
        converters: dict[int, Any] = self._compiler.get_converters(columns)
        for position, (_, column) in converters.items():
            if isinstance(column.output_field, JSONField):
                converters[position] = ([_parse_json], column)
        return converters

    def _fill_in(self, values: list[Any]) -> tuple[str, list[Any]]:
        sql = [self._sql_pieces[0]]
        params: list[Any] = []
        for param, next_piece in zip(self._params, self._sql_pieces[1:], strict=True):
            if isinstance(param, Placeholder):
                value_sql, value_params = _sql_for(param, values[param.position])
            else:
                value_sql = "%s"
                value_params = [param]
            sql += [value_sql, next_piece]
            params += value_params
        return "".join(sql), params


def _sql_for(placeholder: Placeholder, value: Any) -> tuple[str, list[Any]]:
    value_type = placeholder.value_type
    if value_type.is_list and value_type.of is int:
        # The driver is slow to bind a thousand parameters, and integers need no quoting.
        return ",".join(map(str, value)), []
    if value_type.is_list:
        return ",".join(["%s"] * len(value)), list(value)
    if value_type.of is datetime:
        return "%s", [connection.ops.adapt_datetimefield_value(value)]
    return "%s", [value]


def _parse_json(text: str | None, *context: Any) -> Any:
    return None if text is None else orjson.loads(text)
