"""Declaring what a request may ask for, once.

A declaration is a dataclass of `parameter()` fields. It reads a query string, GraphQL arguments and a saved list's
JSON alike, and both API schemas are made from it. Values that mean the same are read to one spelling, which is also
their cache key.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime
from difflib import get_close_matches
from enum import StrEnum
from functools import cache
from typing import Any, Self
from urllib.parse import parse_qs, urlencode

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line
from aggregator.core.urls import is_tracking

MOST_VALUES = 500  # of one parameter
LONGEST_OF_MANY = 200
MOST_PAIRS = 1000  # in a query string
LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Kind:
    """What one value may be."""

    type: type  # for the schemas
    read: Callable[[str], Any]  # raises ValueError, saying what to give instead
    choices: tuple[str, ...] = ()
    bounds: tuple[int, int] | None = None
    longest: int = 2000
    separator: str = ","  # a pattern, for between several


def text(normalise: Callable[[str], Any] = str, longest: int = 2000) -> Kind:
    return Kind(str, normalise, longest=longest)


def number(least: int, most: int) -> Kind:
    def read(given: str) -> int:
        if given.isascii() and given.isdecimal() and least <= int(given) <= most:
            return int(given)
        raise ValueError(f"give a whole number from {least} to {most}" if most < LARGEST_ID else "give whole numbers")

    return Kind(int, read, bounds=(least, most))


def choice(options: type[StrEnum]) -> Kind:
    """An enum in GraphQL."""
    words = one_of(options)
    return Kind(options, lambda given: options(words.read(given)), words.choices)


def one_of(options: Iterable[str]) -> Kind:
    choices = tuple(map(str, options))

    def read(given: str) -> str:
        if given.lower() not in choices:
            raise ValueError(f"give one of {', '.join(choices)}")
        return given.lower()

    return Kind(str, read, choices)


def _read_moment(given: str) -> str:
    """A date stays one. A + that was not escaped arrives as a space."""
    try:
        if len(given) <= len("2000-01-01"):
            return date.fromisoformat(given).isoformat()
        moment = datetime.fromisoformat(re.sub(r"(:[\d.]+) (?=\d\d(:?\d\d)?$)", r"\1+", given.upper()))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat().replace("+00:00", "Z")
    except (ValueError, OverflowError):
        raise ValueError("give a date or a time, such as 2024-03-01 or 2024-03-01T09:30:00Z") from None


def _read_flag(given: str) -> bool:
    if given.lower() not in ("true", "false", "1", "0"):
        raise ValueError("give true or false")
    return given.lower() in ("true", "1")


FLAG = Kind(bool, _read_flag)
MOMENT = text(_read_moment, 50)
ID = number(0, LARGEST_ID)


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    description: str
    default: Any
    many: bool
    where: Callable[[Any], Any] | None

    def read(self, given: Any) -> Any:
        if given is None:
            return self.default
        if not self.many:
            cleaned = _cleaned(given, self.kind.longest)
            return self.kind.read(cleaned) if cleaned else self.default
        if isinstance(given, str):
            given = re.split(self.kind.separator, given)
        values = given if isinstance(given, list | tuple) else [given]
        if len(values) > MOST_VALUES:
            raise ValueError(f"give at most {MOST_VALUES} values")
        return tuple(sorted({self.kind.read(cleaned) for it in values if (cleaned := _cleaned(it, LONGEST_OF_MANY))}))


def parameter(
    kind: Kind, description: str, *, default: Any = None, many: bool = False, where: Callable[[Any], Any] | None = None
) -> Any:
    """`many` takes several values, with commas. `where` makes a value other than the default into a condition."""
    return field(default=default, metadata={"parameter": Parameter(kind, description, default, many, where)})


@dataclass(frozen=True)
class Parameters:
    """With no fields added, it takes no parameter."""

    @classmethod
    @cache
    def declared(cls) -> Mapping[str, Parameter]:
        return {each.name: each.metadata["parameter"] for each in fields(cls)}

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        declared, values = cls.declared(), {}
        refuse_unknown(given, declared, "parameter")
        for name, value in given.items():
            try:
                values[name] = declared[name].read(value)
            except ValueError as error:
                raise Invalid(name, str(error)) from None
        return cls(**values).checked()

    def checked(self) -> Self:
        """For rules that span several parameters."""
        return self

    def chosen(self, among: "type[Parameters] | None" = None) -> dict[str, Any]:
        """The values that are not the defaults, in order of name."""
        declared = sorted((among or self).declared().items())
        return {name: getattr(self, name) for name, it in declared if getattr(self, name) != it.default}

    def conditions(self) -> list[Any]:
        declared = self.declared()
        return [where(value) for name, value in self.chosen().items() if (where := declared[name].where)]

    def query_string(self, among: "type[Parameters] | None" = None) -> str:
        return urlencode({name: written(value) for name, value in self.chosen(among).items()}, safe=",")


def written(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(written, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def read_query_string(raw: str) -> dict[str, str]:
    """As WSGI gives it. Tracking and cache-busting parameters are dropped, and a repeat means what a comma does."""
    try:
        given = parse_qs(raw.encode("latin-1").decode(errors="replace"), True, max_num_fields=MOST_PAIRS)
    except ValueError:
        raise Invalid("query", f"give at most {MOST_PAIRS} parameters") from None
    return {name: ",".join(values) for name, values in given.items() if name != "_" and not is_tracking(name)}


def refuse_unknown(given: Iterable[str], known: Collection[str], noun: str) -> None:
    for name in given:
        if name not in known:
            shown = clean_line(name[:100])
            nearest = get_close_matches(shown.lower(), known, n=1, cutoff=0)
            advice = f"The nearest known one is {nearest[0]}." if nearest else "This request takes none."
            raise Invalid(shown, f"there is no such {noun}. {advice}")


def _cleaned(given: Any, longest: int) -> str:
    if not isinstance(given, str | int | None):
        raise ValueError("give text or a whole number")
    as_text = "" if given is None else str(given)
    if len(as_text) > longest:
        raise ValueError(f"give at most {longest} characters")
    return clean_line(as_text)
