"""Orders rows by a column and then by id, and resumes that order from the position of any row.

This is keyset paging. Unlike an offset, a position stays right when rows are added before it, and an index can seek
it. The id breaks ties, so that paging cannot loop among rows with equal keys.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from aggregator.core.errors import Invalid
from aggregator.queries.listings.cursors import KeysetPosition
from aggregator.store.changelog.cursors import NOT_A_CURSOR

M = TypeVar("M", bound=Model)

EPOCH = datetime.fromtimestamp(0, UTC)
MICROSECOND = timedelta(microseconds=1)
MAX_MICROSECONDS = 6 * 10**16  # This is about 1,900 years, which a datetime can hold on either side of 1970.


@dataclass(frozen=True, slots=True)
class Scan:
    """Asks for the `count` rows that lie next beyond `start`, the nearest first.

    With no `start`, it asks for the first rows, or with `backwards` for the last ones.
    """

    count: int
    start: KeysetPosition | None = None
    backwards: bool = False


@dataclass(frozen=True)
class KeysetOrder:
    key_column: str
    key_type: type  # One of datetime, str and int.
    descending: bool = True
    id_column: str = "pk"
    # Rows with this key come after all others. SQL is not told so: the listing must read those rows apart.
    last_key: datetime | None = None

    def apply(self, rows: QuerySet[M], scan: Scan) -> QuerySet[M]:
        """Returns all the rows beyond the scan's start, the nearest first. The caller takes as many as it needs."""
        return rows.filter(self.beyond_start(scan)).order_by(*self.ordering(scan))

    def descends(self, scan: Scan) -> bool:
        """Says whether the scan goes from higher keys to lower ones."""
        return self.descending != scan.backwards

    def ordering(self, scan: Scan) -> tuple[str, str]:
        """Returns the arguments for `order_by`."""
        sign = "-" if self.descends(scan) else ""
        return sign + self.key_column, sign + self.id_column

    def beyond_start(self, scan: Scan) -> Q:
        """Returns the condition for rows that lie beyond the scan's start."""
        if scan.start is None:
            return Q()
        key = self.column_value(scan.start)
        beyond = "lt" if self.descends(scan) else "gt"
        # The first part is a plain bound on the key, which an index can seek.
        key_is_equal_or_beyond = Q((f"{self.key_column}__{beyond}e", key))
        key_is_beyond = Q((f"{self.key_column}__{beyond}", key))
        id_is_beyond = Q((f"{self.id_column}__{beyond}", scan.start.id))
        return key_is_equal_or_beyond & (key_is_beyond | id_is_beyond)

    def position_of(self, row: Model) -> KeysetPosition:
        key = getattr(row, self.key_column)
        if self.key_type is datetime:
            key = (key - EPOCH) // MICROSECOND
        return KeysetPosition(key, row.pk)

    def column_value(self, position: KeysetPosition) -> Any:
        """Returns a position's key as the column holds it. Raises `Invalid` if the column could not hold it."""
        key = position.key
        if self.key_type is datetime and isinstance(key, int) and abs(key) <= MAX_MICROSECONDS:
            return EPOCH + key * MICROSECOND
        if isinstance(key, self.key_type):
            return key
        raise Invalid("cursor", NOT_A_CURSOR)

    def precedes(self, one: KeysetPosition, other: KeysetPosition) -> bool:
        """Says whether `one` comes earlier in the listing than `other`."""
        one_is_last = self.column_value(one) == self.last_key
        other_is_last = self.column_value(other) == self.last_key
        if one_is_last != other_is_last:
            return other_is_last
        return one > other if self.descending else one < other
