"""Cursors into the change log and into a reader's marks and picks: a generation, and a number in it.

A restore from a backup starts a new generation. A cursor from an earlier one holds only up to the point of that backup.
"""

import re

from aggregator.core.errors import Expired, Invalid
from aggregator.models import ChangeLog

CURSOR = re.compile(r"([0-9a-f]{8})-([0-9]{1,18})")


def cursor(log: ChangeLog, number: int) -> str:
    return f"{log.generation}-{number}"


def head_of(log: ChangeLog) -> str:
    return cursor(log, log.head)


def change_number(text: str, log: ChangeLog, parameter: str = "since") -> int:
    generation, number = _parse(text, parameter)
    last = log.head if generation == log.generation else log.past_generations.get(generation, [-1])[0]
    if not log.floor <= number <= last:
        raise Expired(f"{parameter}: changes from this cursor are no longer kept. Start over from snapshot/.")
    return number


def mark_number(text: str, log: ChangeLog) -> int:
    generation, number = _parse(text, "since")
    if generation != log.generation and number > log.past_generations.get(generation, [-1, -1])[1]:
        raise Expired(
            "since: the site was restored from a backup. Forget this device's copy, and ask without a cursor."
        )
    return number


def _parse(text: str, parameter: str) -> tuple[str, int]:
    if not (found := CURSOR.fullmatch(text)):
        raise Invalid(parameter, "this is not a cursor that this API gave out")
    return found[1], int(found[2])
