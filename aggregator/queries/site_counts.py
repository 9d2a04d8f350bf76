"""Reads the site's stored totals, less those of the blogs that a caller does not see."""

from collections.abc import Collection
from typing import Any

from django.db.models import Case, F, Q, Sum, When

from aggregator.models import Blog, Caller, Total
from aggregator.models.readers import muted_by


def uncounted_blogs(caller: Caller) -> frozenset[int]:
    """Returns the ids of the blogs to leave out of totals: the muted ones, and those still being taken out of view."""
    return muted_by(caller) | frozenset(Blog.objects.withdrawing().values_list("pk", flat=True))


def site_counts(kind: Total.Kind, column: str, uncounted: Collection[int], *conditions: Q) -> dict[Any, int]:
    """Returns the site's totals of one kind for each value of a column, less the totals of the uncounted blogs."""
    rows = Total.objects.filter(*conditions, kind=kind, blog__in=[Total.SITE, *uncounted])
    signed_count = Case(When(blog=Total.SITE, then=F("count")), default=-F("count"))
    counts = rows.values_list(column).annotate(net=Sum(signed_count))
    return {value: count for value, count in counts if count > 0}
