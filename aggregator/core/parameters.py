"""Reading parameters, whether from a query string, GraphQL arguments or a saved list's JSON.

Each reader gives one spelling for all that mean the same, so equal filters compare equal and share cached pages.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line

T = TypeVar("T", int, str)
E = TypeVar("E", bound=StrEnum)

MOST_VALUES = 500
LONGEST_TEXT = 2000
LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class Parameters:
    given: Mapping[str, Any]

    def text(self, name: str, longest: int = LONGEST_TEXT) -> str:
        return _text(name, self.given.get(name), longest)

    def choice(self, name: str, choices: type[E]) -> E | None:
        return _choice(name, value, choices) if (value := self.text(name)) else None

    def choices(self, name: str, choices: type[StrEnum]) -> tuple[str, ...]:
        return self.many(name, lambda value: _choice(name, value, choices).value)

    def number(self, name: str, default: int, least: int, most: int) -> int:
        return _number(name, value, least, most) if (value := self.text(name)) else default

    def flag(self, name: str) -> bool:
        value = self.text(name).lower()
        if value not in ("", "true", "false", "1", "0"):
            raise Invalid(name, "give true or false")
        return value in ("true", "1")

    def ids(self, name: str) -> tuple[int, ...] | None:
        """None where the parameter is absent; an empty one matches nothing."""
        if self.given.get(name) is None:
            return None
        return self.many(name, lambda value: _number(name, value, 0, LARGEST_ID))

    def many(self, name: str, read: Callable[[str], T]) -> tuple[T, ...]:
        given: Any = self.given.get(name)
        values = given.split(",") if isinstance(given, str) else given if isinstance(given, list | tuple) else [given]
        if len(values) > MOST_VALUES:
            raise Invalid(name, f"give at most {MOST_VALUES} values")
        return tuple(sorted({read(text) for value in values if (text := _text(name, value, 200))}))


def spelt(values: Mapping[str, Any]) -> dict[str, str]:
    """Parsed values as a query string would give them, without those that say nothing."""
    return {
        name: "true" if value is True else ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in sorted(values.items())
        if value or (value == () and name in ("blog", "ids"))
    }


def joined(pairs: Iterable[tuple[str, list[str]]]) -> dict[str, str]:
    """A repeated parameter means what one with commas does."""
    return {name: ",".join(values) for name, values in pairs}


def _text(name: str, value: Any, longest: int) -> str:
    if not isinstance(value, str | int | None):
        raise Invalid(name, "give text or a whole number")
    text = "" if value is None else str(value)
    if len(text) > longest:
        raise Invalid(name, f"give at most {longest} characters")
    return clean_line(text)


def _choice(name: str, value: str, choices: type[E]) -> E:
    try:
        return choices(value.lower())
    except ValueError:
        raise Invalid(name, f"give one of {', '.join(choices)}") from None


def _number(name: str, value: str, least: int, most: int) -> int:
    if not (value.isascii() and value.isdecimal() and least <= int(value) <= most):
        raise Invalid(
            name, f"give a whole number from {least} to {most}" if most < LARGEST_ID else "give whole numbers"
        )
    return int(value)
