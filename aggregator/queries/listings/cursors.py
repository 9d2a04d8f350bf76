"""Defines a cursor, which marks a place in a listing, and the text in which clients hold it.

The text is a JSON array in URL-safe base64, without padding:

    [sort, id, key or index, is in the fixed list, ranking key, ranked at, backwards, front page's key, *its ids]

The last two items are left out where there is no front page. Clients keep cursors across upgrades, so whatever this
module has once written it must always be able to read.
"""

import base64
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import orjson

from aggregator.core.errors import Invalid
from aggregator.core.parameters import MAX_ID
from aggregator.store.changelog.cursors import NOT_A_CURSOR


class KeysetPosition(NamedTuple):
    """The place of a row among rows that are ordered by a column and then by id."""

    key: int | str  # The row's value in that column. A time is given in microseconds since 1970.
    id: int


class ListPosition(NamedTuple):
    """The place of a row in a fixed list of ids."""

    offset: int
    id: int


Position = KeysetPosition | ListPosition


@dataclass(frozen=True, slots=True)
class Frozen:
    """What was decided when a listing's first page was read, and must hold for all its other pages."""

    ranking_key: int = 0  # Names the stored ranking. It is 0 where nothing is ranked.
    ranked_at: int = 0  # In seconds since 1970. It is 0 under a sort that does not rank.
    front_page: tuple[int, ...] = ()  # The ids in the first places, where those had to be shared out among blogs.
    front_page_key: int = 0  # The sort key of the first of those rows, under a sort that does not rank.


NOTHING_FROZEN = Frozen()


@dataclass(frozen=True, slots=True)
class Cursor:
    """Asks for the rows after a position, or with `backwards` for those before it."""

    sort: str
    position: Position
    frozen: Frozen = NOTHING_FROZEN
    backwards: bool = False

    def __str__(self) -> str:
        key_or_offset, row_id = self.position
        is_in_list = isinstance(self.position, ListPosition)
        frozen = self.frozen
        values = [self.sort, row_id, key_or_offset, is_in_list, frozen.ranking_key, frozen.ranked_at, self.backwards]
        if frozen.front_page:
            values += [frozen.front_page_key, *frozen.front_page]
        return base64.urlsafe_b64encode(orjson.dumps(values)).decode().rstrip("=")

    @classmethod
    def parse(cls, text: str, parameter: str = "cursor") -> Self | None:
        """Reads a client's cursor. Returns None for empty text, and raises `Invalid` for `parameter` if it is bad."""
        if not text:
            return None
        values = _decode(text)
        if not _is_well_formed(values):
            raise Invalid(parameter, NOT_A_CURSOR)
        sort, row_id, key_or_offset, is_in_list, ranking_key, ranked_at, backwards, *front_page = values
        front_page_key = front_page.pop(0) if front_page else 0
        position = ListPosition(key_or_offset, row_id) if is_in_list else KeysetPosition(key_or_offset, row_id)
        return cls(sort, position, Frozen(ranking_key, ranked_at, tuple(front_page), front_page_key), backwards)


# Asks for the last page of any listing. It is recognised by its identity, and is never given to a client.
END = Cursor("", KeysetPosition(0, 0), backwards=True)


def _decode(text: str) -> Any:
    """Returns the JSON value that the text holds, or None if it holds none."""
    padding = "=" * (-len(text) % 4)
    try:
        return orjson.loads(base64.b64decode(text + padding, altchars="-_", validate=True))
    except ValueError:
        return None


def _is_well_formed(values: Any) -> bool:
    match values:
        case [str(), row_id, key_or_offset, bool() as is_in_list, ranking_key, ranked_at, bool(), *front_page]:
            integers = [row_id, ranking_key, ranked_at, *front_page]
            if is_in_list or not isinstance(key_or_offset, str):
                integers.append(key_or_offset)
            elif "\0" in key_or_offset:  # PostgreSQL refuses text that holds a NUL.
                return False
            return all(isinstance(value, int) and abs(value) <= MAX_ID for value in integers)
    return False
