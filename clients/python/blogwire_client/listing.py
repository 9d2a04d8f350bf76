"""Walks through the pages of a listing."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")


class Listing(Iterator[T]):
    """Yields every item of a listing. No page is fetched until it is needed, and none is fetched twice."""

    def __init__(self, address: str, fetch: Callable[[str], Any]) -> None:
        self._address = address
        self._fetch = fetch
        self._page: Any = None
        self._items: Iterator[T] = iter(())

    @property
    def count(self) -> int | None:
        """Returns the number of items, or None if the listing was asked for without `include="count"`."""
        return self._first_page.get("count")

    @property
    def count_is_exact(self) -> bool | None:
        return self._first_page.get("count_is_exact")

    @property
    def suggestion(self) -> str | None:
        """Returns another spelling of a search for posts, if the server has one to offer."""
        return self._first_page.get("suggestion")

    def __next__(self) -> T:
        if self._page is None:
            self._turn_to(self._first_page)
        while (item := next(self._items, None)) is None:
            if not self._page["next"]:
                raise StopIteration
            # `next` names the site's public address, which need not be the one that this client reaches it by.
            path = urlsplit(self._address).path
            query = urlsplit(self._page["next"]).query
            self._turn_to(self._fetch(f"{path}?{query}"))
        return item

    @cached_property
    def _first_page(self) -> Any:
        return self._fetch(self._address)

    def _turn_to(self, page: Any) -> None:
        self._page = page
        self._items = iter(page["results"])
