"""Cuts a listing into pages, in one way for posts and blogs and for both APIs.

Following `next` must give each row once, whatever changes meanwhile. Three ideas see to that:

- An order by a column that does not change is resumed from the last row's key and id (`keyset.py`).
- An order that does change is frozen into a fixed list of ids when the first page is read. There are two such orders:
  a ranking, which is stored for a while (`rankings.py`), and the fair front page, which is short enough for cursors to
  carry (`front_page.py`). So only the cursors of a ranked listing expire.
- A listing is a sequence of sections of those two kinds (`sections.py`), and a cursor is a position in one section
  together with what was frozen (`cursors.py`).
"""

from dataclasses import dataclass, replace
from typing import Generic

from aggregator.core.errors import Invalid
from aggregator.queries.listings import rankings
from aggregator.queries.listings.cursors import END, NOTHING_FROZEN, Cursor
from aggregator.queries.listings.listing import Listing, M
from aggregator.queries.listings.sections import Edge, Sections

DEFAULT_LIMIT = 20
MAX_LIMIT = 100
MAX_OFFSET = 10**9  # This is for the short lists, which are paged by place.


@dataclass(frozen=True)
class Page(Generic[M]):
    items: list[M]
    cursors: list[Cursor]  # One for each item.
    has_next: bool
    has_previous: bool

    @property
    def next(self) -> Cursor | None:
        if self.has_next and self.cursors:
            return self.cursors[-1]
        return None

    @property
    def previous(self) -> Cursor | None:
        if self.has_previous and self.cursors:
            return replace(self.cursors[0], backwards=True)
        return None

    def cut_to(self, count: int, backwards: bool) -> "Page[M]":
        """Returns a page of the `count` items that lie nearest to the cursor by which this page was read."""
        if count == len(self.items):
            return self
        if backwards:
            return Page(self.items[-count:], self.cursors[-count:], has_next=self.has_next, has_previous=True)
        return Page(self.items[:count], self.cursors[:count], has_next=True, has_previous=self.has_previous)


def read_page(listing: Listing[M], cursor: Cursor | None, limit: int) -> Page[M]:
    """Returns the page that the cursor asks for. None asks for the first page, and `END` for the last."""
    count = limit + 1  # The extra row tells whether there is a further page.
    if cursor is None:
        _, edges = _freeze(listing, count)
    elif cursor is END:
        sections, _ = _freeze(listing, 1)
        edges = sections.read(None, backwards=True, count=count)
    elif cursor.sort == listing.sort:
        sections = Sections(listing, cursor.frozen, rankings.frozen_ids(cursor.frozen))
        edges = sections.read(cursor.position, cursor.backwards, count)
    else:
        raise Invalid("cursor", "this cursor belongs to another listing or another sort")

    has_more = len(edges) > limit
    items = [row for row, _ in edges[:limit]]
    cursors = [row_cursor for _, row_cursor in edges[:limit]]
    if cursor is not None and cursor.backwards:
        return Page(items[::-1], cursors[::-1], has_next=cursor is not END, has_previous=has_more)
    return Page(items, cursors, has_next=has_more, has_previous=cursor is not None)


def _freeze(listing: Listing[M], count: int) -> tuple[Sections[M], list[Edge[M]]]:
    """Decides the listing's ranking and front page. Returns its sections, and at least its first `count` rows.

    The rows that are read to look for a flood are also the first page, so with no flood that costs no further query.
    """
    ranked_ids: list[int] = []
    frozen = NOTHING_FROZEN
    if listing.is_ranked:
        ranked_ids = listing.rank()
        frozen = rankings.freeze(ranked_ids)
    sections = Sections(listing, frozen, ranked_ids)
    edges = sections.read(None, backwards=False, count=max(count, listing.front_page_size + 1))

    first_rows = [row for row, _ in edges]
    front_page = listing.fair_front_page(first_rows, ranked_ids)
    if not front_page:
        return sections, edges

    frozen = replace(frozen, front_page=tuple(front_page))
    if not listing.is_ranked:
        frozen = replace(frozen, front_page_key=int(listing.order.position_of(first_rows[0]).key))
    sections = Sections(listing, frozen, ranked_ids)
    return sections, sections.read(None, backwards=False, count=count)
