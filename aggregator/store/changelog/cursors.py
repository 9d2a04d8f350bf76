"""Writes and reads the cursors into the change log and into a reader's marks and picks.

A cursor is a generation and a number in it. A restore from a backup starts a new generation, and a cursor from an
earlier one is good only if it lies before the point at which that backup was made.
"""

import re
from typing import NamedTuple

from aggregator.core.errors import Expired, Invalid
from aggregator.models import ChangeLog

NOT_A_CURSOR = "this is not a cursor that this API gave out"
CURSOR = re.compile(r"([0-9a-f]{8})-([0-9]{1,18})")


class GenerationEnd(NamedTuple):
    last_change: int
    last_mark: int


UNKNOWN_GENERATION = GenerationEnd(-1, -1)  # no cursor lies before this


def format_cursor(generation: str, number: int) -> str:
    return f"{generation}-{number}"


def cursor(log: ChangeLog, number: int) -> str:
    return format_cursor(log.generation, number)


def head_of(log: ChangeLog) -> str:
    return cursor(log, log.head)


def change_number(text: str, log: ChangeLog, parameter: str = "since") -> int:
    """Returns the number of the change that a client's cursor names. Raises Invalid or Expired."""
    generation, number = _parse(text, parameter)
    last_change = log.head if generation == log.generation else _end_of(generation, log).last_change
    if not log.floor <= number <= last_change:
        raise Expired(f"{parameter}: changes from this cursor are no longer kept. Start over from snapshot/.")
    return number


def mark_number(text: str, log: ChangeLog) -> int:
    """Returns the number of the mark or pick that a device's cursor names. Raises Invalid or Expired."""
    generation, number = _parse(text, "since")
    if generation != log.generation and number > _end_of(generation, log).last_mark:
        raise Expired(
            "since: the site was restored from a backup. Forget this device's copy, and ask without a cursor."
        )
    return number


def _end_of(generation: str, log: ChangeLog) -> GenerationEnd:
    return GenerationEnd(*log.past_generations.get(generation, UNKNOWN_GENERATION))


def _parse(text: str, parameter: str) -> tuple[str, int]:
    match = CURSOR.fullmatch(text)
    if not match:
        raise Invalid(parameter, NOT_A_CURSOR)
    return match[1], int(match[2])
