"""A page of a listing, in REST's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self
from urllib.parse import urlencode

from aggregator.core.parameters import Parameters, spelt
from aggregator.listings.cursors import Cursor
from aggregator.listings.paging import DEFAULT_LIMIT, MOST_LIMIT, Page


class Include(StrEnum):
    CONTENT = "content"


@dataclass(frozen=True)
class Paging:
    cursor: Cursor | None
    limit: int
    include: Include | None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        read = Parameters(given)
        limit = read.number("limit", DEFAULT_LIMIT, 1, MOST_LIMIT)
        return cls(Cursor.parse(read.text("cursor")), limit, read.choice("include", Include))

    def spelt(self) -> dict[str, str]:
        return spelt({**vars(self), "limit": self.limit if self.limit != DEFAULT_LIMIT else None})

    def links(self, page: Page[Any], address: str, filters: dict[str, str]) -> dict[str, Any]:
        return {
            name: cursor and f"{address}?{urlencode(filters | replace(self, cursor=cursor).spelt(), safe=',')}"
            for name, cursor in (("next", page.next), ("previous", page.previous))
        }


def whole(results: Any) -> dict[str, Any]:
    """A list that is short enough to have one page."""
    return {"next": None, "previous": None, "results": results}
