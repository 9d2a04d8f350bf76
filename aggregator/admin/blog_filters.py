"""Finding blogs."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from aggregator.admin.large_tables import ShortFilter
from aggregator.core.addresses import address_key, host_of
from aggregator.models import Address, Blog, Group
from aggregator.moderation import decisions
from aggregator.terms.queries import MOST_TERMS, terms

TROUBLES = {
    "held": ("Held", decisions.HELD),
    "burst": ("Has held posts", decisions.BURST),
    "moved": ("Redirect waiting", decisions.MOVED),
    "asked": ("Owner asks to move", decisions.ASKED_TO_MOVE),
    "gone": ("Gone", decisions.GONE),
    "failing": ("Failing", Q(health__failures__gt=0)),
}
SILENCES = {"1": ("Over a year ago", 1), "3": ("Over 3 years ago", 3), "always": ("Never", 0)}


class TroubleFilter(SimpleListFilter):
    title = parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, label) for name, (label, _) in TROUBLES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        if not (value := self.value()):
            return queryset
        return queryset.filter(TROUBLES[value][1]) if value in TROUBLES else queryset.none()


class GroupFilter(ShortFilter):
    title = parameter_name = "group"
    lookup = "groups__key"

    def offered(self) -> Iterable[tuple[str, str]]:
        return Group.objects.filter(pk__in=Blog.groups.through.objects.values("group")).values_list("key", "name")


class SilenceFilter(SimpleListFilter):
    title = "last post"
    parameter_name = "silent"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, label) for name, (label, _) in SILENCES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        if (value := self.value()) not in SILENCES:
            return queryset.none() if value else queryset
        years = SILENCES[value][1]
        return queryset.filter(
            Q(last_post_at__lt=timezone.now() - timedelta(days=365 * years)) if years else Q(last_post_at=None)
        )


def by_search(typed: str) -> Q:
    """Words may be typed in part. A feed's address finds its blog, and any other address the blogs on its host."""
    if "://" in typed:
        try:
            key, typed = address_key(typed), host_of(typed)
        except ValueError:
            return Q(pk__in=[])
        if known := Address.objects.filter(key=key).first():
            return Q(pk=known.blog_id)
    return Q(*[("words__contains", term.needle.rstrip()) for term in terms(typed)[:MOST_TERMS]]) or Q(pk__in=[])
