"""Provides paging, caching and filters that keep the admin quick on large tables."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

from django.contrib.admin import SimpleListFilter
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.cache import cache
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from aggregator.models import Blog

T = TypeVar("T")

MAX_COUNTED_ROWS = 5000
MAX_LANGUAGES_OFFERED = 30
SLOW_SECONDS = 0.2
CACHE_SECONDS = 300


class AtLeast(int):
    """Prints a count as "5,000+". Django's templates print a list's count in three places, and this suits them all."""

    def __str__(self) -> str:
        return f"{int(self):,}+"


class CappedPaginator(Paginator):
    """Stops counting rows at a limit, because counting all of a large table is slow."""

    @cached_property
    def count(self) -> int:
        rows = cast(QuerySet[Any], self.object_list)
        found = rows.order_by().values("pk")[: MAX_COUNTED_ROWS + 1].count()
        return AtLeast(MAX_COUNTED_ROWS) if found > MAX_COUNTED_ROWS else found


def cached_if_slow(name: str, compute: Callable[[], T]) -> T:
    """Returns `compute()`, and caches it only if it was slow, so a small site's figures are always current."""
    key = f"admin-{name}"
    cached = cache.get(key)
    if cached is not None:
        return cached
    started = time.monotonic()
    value = compute()
    if time.monotonic() - started > SLOW_SECONDS:
        cache.set(key, value, CACHE_SECONDS)
    return value


class OpenEndedFilter(SimpleListFilter):
    """Offers a few values beside a list, but filters by whatever value the address gives.

    A subclass defines `offered`, and either names a field `lookup` or overrides `condition`.
    """

    lookup: str

    def offered(self) -> Iterable[tuple[str, str]]:
        """Returns each value to offer, with its label."""
        raise NotImplementedError

    def condition(self, value: str) -> Q:
        return Q((self.lookup, value))

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        choices = {}
        value = self.value()
        if value is not None:
            # Django ignores a filter that has no choices, and "select all" would then reach every row.
            choices[value] = value
        choices.update(self.offered())
        return list(choices.items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        value = self.value()
        if value is None:
            return queryset
        try:
            return queryset.filter(self.condition(value.replace("\0", "")))  # PostgreSQL refuses NUL in text.
        except ValueError as error:
            raise IncorrectLookupParameters(error) from None


class LanguageFilter(OpenEndedFilter):
    title = "language"
    parameter_name = "language"
    lookup = "language"

    def offered(self) -> Iterable[tuple[str, str]]:
        return cached_if_slow("languages", _commonest_languages)


def _commonest_languages() -> list[tuple[str, str]]:
    languages = Blog.objects.exclude(language="").values_list("language").annotate(blog_count=Count("*"))
    return [(code, code) for code, _ in languages.order_by("-blog_count")[:MAX_LANGUAGES_OFFERED]]
