"""Defines what paging needs to know of a listing. `posts.py` and `blogs.py` each implement it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import Model

from aggregator.queries.listings.keyset import KeysetOrder, Scan

M = TypeVar("M", bound=Model)


@dataclass(frozen=True, kw_only=True)
class Listing(ABC, Generic[M]):
    """The rows that match one request's filters, under one sort."""

    sort: str  # Cursors carry this, so that one from another sort can be refused.
    order: KeysetOrder  # The order of the rows that have no rank.
    is_ranked: bool  # Whether the sort puts a ranking before those rows.
    ranked_only: bool  # Whether the listing ends with its ranking.
    front_page_size: int = 0  # How many of the first places are shared out fairly.

    @abstractmethod
    def rank(self) -> list[int]:
        """Returns the ids of the ranked rows as they stand at present, the best first."""

    @abstractmethod
    def rows_with_ids(self, ids: list[int]) -> Iterable[M]:
        """Returns those of the given rows that still match the filters, in any order."""

    @abstractmethod
    def rows_in_order(self, scan: Scan, excluded_ids: list[int]) -> list[M]:
        """Returns the rows that the scan asks for in `order`, passing over the excluded ones."""

    def fair_front_page(self, first_rows: list[M], ranked_ids: list[int]) -> list[int]:
        """Returns the ids that should take the first places, or nothing if `first_rows` may keep them.

        `first_rows` holds more than `front_page_size` rows, unless the listing has no more.
        """
        return []
