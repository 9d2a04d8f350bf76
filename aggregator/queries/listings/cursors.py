"""A place in a listing, as clients hold it."""

import base64
from dataclasses import dataclass, replace
from typing import Self

import orjson

from aggregator.core.errors import Invalid


@dataclass(frozen=True, slots=True)
class Cursor:
    sort: str
    id: int
    key: int | str = 0  # the item's sort key; among ranked items, its rank
    ranked: bool = False
    ranking: int = 0
    ranked_at: int = 0  # epoch seconds
    backwards: bool = False
    front: tuple[int, ...] = ()  # the ids that were given the first places
    top: int = 0  # the sort key of the first of them, where the listing has no ranking

    def __str__(self) -> str:
        values = [self.sort, self.id, self.key, self.ranked, self.ranking, self.ranked_at, self.backwards]
        if self.front:
            values += [self.top, *self.front]
        return base64.urlsafe_b64encode(orjson.dumps(values)).decode().rstrip("=")

    @classmethod
    def parse(cls, text: str, parameter: str = "cursor") -> Self | None:
        if not text:
            return None
        try:
            values = orjson.loads(base64.b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True))
        except ValueError:
            values = None
        match values:
            case [str(), int(), int() | str() as key, bool(), int(), int(), bool(), *more] if "\0" not in str(key):
                is_whole = all(isinstance(value, int) for value in more)
                if is_whole and all(abs(value) < 2**63 for value in values if isinstance(value, int)):
                    return replace(cls(*values[:7]), front=tuple(more[1:]), top=more[0] if more else 0)
        raise Invalid(parameter, "this is not a cursor that this API gave out")


END = Cursor("", 0, backwards=True)  # of any listing, for its last page
