"""Declares the parameters for paging, and builds a page's JSON with its links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from aggregator.core.parameters import Parameters, number, parameter, text
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.paging import DEFAULT_LIMIT, MAX_LIMIT, MAX_OFFSET, Page
from aggregator.queries.listings.public_fields import Json

CURSOR_HELP = "From `next` or `previous`"


def only_page(results: Sequence[Any]) -> Json:
    return {"next": None, "previous": None, "results": results}


@dataclass(frozen=True)
class Paging(Parameters):
    limit: int = parameter(number(1, MAX_LIMIT), "Items on a page", default=DEFAULT_LIMIT)
    cursor: Cursor | None = parameter(text(Cursor.parse), CURSOR_HELP)

    def link(self, address: str, cursor: Cursor | None) -> str | None:
        return f"{address}?{replace(self, cursor=cursor).query_string()}" if cursor else None

    def page_json(self, address: str, page: Page[Any], results: list[Json]) -> Json:
        return {
            "next": self.link(address, page.next),
            "previous": self.link(address, page.previous),
            "results": results,
        }


@dataclass(frozen=True)
class ShortPaging(Parameters):
    """Pages by offset through a list that is short enough to be one page, unless the caller wants less."""

    limit: int | None = parameter(number(1, MAX_LIMIT), "Items on a page; all by default")
    cursor: int = parameter(text(number(0, MAX_OFFSET).read), CURSOR_HELP, default=0)

    def page_json(self, address: str, items: Sequence[Any]) -> Json:
        return self.page_json_from_cursor(address, items[self.cursor :], self.limit or len(items))

    def page_json_from_cursor(self, address: str, from_cursor: Sequence[Any], limit: int) -> Json:
        """Returns a page of items that already start at the cursor. An item beyond `limit` means that more follow."""

        def link(start: int) -> str:
            return f"{address}?{replace(self, cursor=max(start, 0)).query_string()}"

        return {
            "next": link(self.cursor + limit) if len(from_cursor) > limit else None,
            "previous": link(self.cursor - limit) if self.cursor else None,
            "results": from_cursor[:limit],
        }
