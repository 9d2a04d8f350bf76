"""Splits a listing into sections, and reads rows across them in either direction.

A section is either a fixed list of ids or a query in keyset order. A listing has up to three, in this order:

1. The rows that have arrived since the front page was frozen. Only a `previous` cursor leads to them.
2. The fixed list: the front page, if it had to be shared out, and then the ranking, if the sort has one.
3. All the other rows.
"""

from dataclasses import dataclass
from typing import Generic

from aggregator.queries.listings.cursors import NOTHING_FROZEN, Cursor, Frozen, KeysetPosition, ListPosition, Position
from aggregator.queries.listings.keyset import Scan
from aggregator.queries.listings.listing import Listing, M

SPARE_IDS = 4  # This many more ids are looked up than are needed, in case some of their rows have gone.

Edge = tuple[M, Cursor]  # A row, and the cursor from which the rows after it follow.


@dataclass(slots=True)
class FixedSection(Generic[M]):
    """The rows with the given ids, in that order. A row that has left the listing is skipped."""

    listing: Listing[M]
    frozen: Frozen
    ids: list[int]

    def read(self, start: Position | None, backwards: bool, count: int) -> list[Edge[M]]:
        offsets = range(len(self.ids))
        if isinstance(start, ListPosition):
            offsets = offsets[: max(0, start.offset)] if backwards else offsets[max(0, start.offset + 1) :]
        if backwards:
            offsets = offsets[::-1]

        edges: list[Edge[M]] = []
        while offsets and len(edges) < count:
            batch_size = count - len(edges) + SPARE_IDS
            positions = [ListPosition(offset, self.ids[offset]) for offset in offsets[:batch_size]]
            offsets = offsets[batch_size:]
            rows = {row.pk: row for row in self.listing.rows_with_ids([position.id for position in positions])}
            for position in positions:
                if position.id in rows:
                    edges.append((rows[position.id], Cursor(self.listing.sort, position, self.frozen)))
        return edges[:count]


@dataclass(slots=True)
class KeysetSection(Generic[M]):
    """The rows in the listing's keyset order, between two optional bounds."""

    listing: Listing[M]
    frozen: Frozen
    excluded_ids: list[int]
    starts_after: KeysetPosition | None = None
    ends_before: KeysetPosition | None = None

    def read(self, start: Position | None, backwards: bool, count: int) -> list[Edge[M]]:
        if not isinstance(start, KeysetPosition):
            start = self.ends_before if backwards else self.starts_after
        edges: list[Edge[M]] = []
        for row in self.listing.rows_in_order(Scan(count, start, backwards), self.excluded_ids):
            position = self.listing.order.position_of(row)
            if self._has_left_section(position, backwards):
                break
            edges.append((row, Cursor(self.listing.sort, position, self.frozen)))
        return edges

    def _has_left_section(self, position: KeysetPosition, backwards: bool) -> bool:
        order = self.listing.order
        if backwards:
            return self.starts_after is not None and order.precedes(position, self.starts_after)
        return self.ends_before is not None and order.precedes(self.ends_before, position)


Section = FixedSection[M] | KeysetSection[M]


class Sections(Generic[M]):
    """A listing as it stands under what its first page froze."""

    def __init__(self, listing: Listing[M], frozen: Frozen, ranked_ids: list[int]) -> None:
        fixed_ids = list(dict.fromkeys([*frozen.front_page, *ranked_ids]))
        self.fixed = FixedSection(listing, frozen, fixed_ids)
        self.newer: KeysetSection[M] | None = None
        self.rest: KeysetSection[M] | None = None

        # Without a ranking, the front page stands in the keyset order where its first row stood. Under a ranking it
        # stands before everything, and rows that arrive later join the rest.
        front_page_position = None
        if frozen.front_page and listing.front_page_size and not listing.is_ranked:
            front_page_position = KeysetPosition(frozen.front_page_key, frozen.front_page[0])
            # These rows' cursors forget the front page, so a client that polls for newer rows leaves it behind.
            self.newer = KeysetSection(listing, NOTHING_FROZEN, fixed_ids, ends_before=front_page_position)
        if not listing.ranked_only:
            self.rest = KeysetSection(listing, frozen, fixed_ids, starts_after=front_page_position)

    def read(self, start: Position | None, backwards: bool, count: int) -> list[Edge[M]]:
        """Returns up to `count` rows beyond `start`, the nearest first. With no `start`, it reads from either end."""
        edges: list[Edge[M]] = []
        for section in self._route(start, backwards):
            if section is not None and len(edges) < count:
                edges += section.read(start, backwards, count - len(edges))
            start = None  # Each later section is read from its near end.
        return edges

    def _route(self, start: Position | None, backwards: bool) -> list[Section[M] | None]:
        """Returns the section in which a read starts, and then those that it may run on into.

        A keyset position always lies in the rest, because the cursors of newer rows carry no front page.
        """
        if backwards and isinstance(start, ListPosition):
            return [self.fixed, self.newer]
        if backwards:
            return [self.rest, self.fixed, self.newer]
        if isinstance(start, KeysetPosition):
            return [self.rest]
        return [self.fixed, self.rest]
