"""Paging and filters that stay quick on large tables."""

import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

from django.contrib.admin import SimpleListFilter
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.cache import cache
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from aggregator.models import Blog

T = TypeVar("T")

COUNTED = 5000
MOST_CHOICES = 30
SLOW_SECONDS = 0.2
KEPT_SECONDS = 300


class AtLeast(int):
    """Django's templates print a list's count in three places, and this is true in all of them."""

    def __str__(self) -> str:
        return f"{int(self):,}+"


class CappedPaginator(Paginator):
    @cached_property
    def count(self) -> int:
        found = cast(QuerySet[Any], self.object_list).order_by().values("pk")[: COUNTED + 1].count()
        return AtLeast(COUNTED) if found > COUNTED else found


def kept_if_slow(name: str, compute: Callable[[], T]) -> T:
    """A small site's figures are always current; a large one's are worked out once in five minutes."""
    if (kept := cache.get(f"admin-{name}")) is not None:
        return kept
    start, value = time.monotonic(), compute()
    if time.monotonic() - start > SLOW_SECONDS:
        cache.set(f"admin-{name}", value, KEPT_SECONDS)
    return value


class ShortFilter(SimpleListFilter):
    """Offers a few values, and obeys any."""

    lookup: str

    def offered(self) -> Iterable[tuple[str, str]]:
        raise NotImplementedError

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        # Django ignores a filter that has no choices, and "select all" would then reach every row.
        choices, value = dict(self.offered()), self.value()
        return list((choices if value is None else {value: value} | choices).items())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if (value := self.value()) is None:
            return queryset
        try:
            return queryset.filter(**{self.lookup: value.replace("\0", "")})
        except ValueError as error:
            raise IncorrectLookupParameters(error) from None


class LanguageFilter(ShortFilter):
    title = parameter_name = lookup = "language"

    def offered(self) -> Iterable[tuple[str, str]]:
        used = Blog.objects.exclude(language="").values_list("language").annotate(n=Count("*")).order_by("-n")
        return kept_if_slow("languages", lambda: [(code, code) for code, _ in used[:MOST_CHOICES]])
