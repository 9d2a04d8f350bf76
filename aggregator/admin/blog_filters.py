"""Finding blogs."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils import timezone

from aggregator.admin.large_tables import ShortFilter
from aggregator.core.addresses import address_key, host_of
from aggregator.core.db.lookups import among
from aggregator.models import Address, Blog, Group, Post
from aggregator.operations.moderation import decisions
from aggregator.rules.identity.placement import BOTTOM
from aggregator.rules.terms.queries import MOST_TERMS, terms

TROUBLES: dict[str, tuple[str, Callable[[], Q]]] = {
    "held": ("Held", lambda: decisions.HELD),
    "burst": ("Has held posts", lambda: decisions.BURST),
    "moved": ("Redirect waiting", lambda: decisions.MOVED),
    "asked": ("Owner asks to move", lambda: decisions.ASKED_TO_MOVE),
    "quota": ("Over its quota", decisions.over_quota),
    "doubtful": ("Address may be secret", lambda: among(decisions.with_doubtful_feeds())),
    "gone": ("Gone", lambda: decisions.GONE),
    "failing": ("Failing", lambda: Q(health__failures__gt=0)),
}
SILENCES = {"1": ("Over a year ago", 1), "3": ("Over 3 years ago", 3), "always": ("Never", 0)}


class TroubleFilter(SimpleListFilter):
    title = parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, label) for name, (label, _) in TROUBLES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        if not (value := self.value()):
            return queryset
        return queryset.filter(TROUBLES[value][1]()) if value in TROUBLES else queryset.none()


class PublicFilter(SimpleListFilter):
    """The dashboard's figures count public blogs, and its links list the same ones."""

    title = parameter_name = "public"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Yes"), ("no", "No")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        if self.value() == "yes":
            return queryset & Blog.objects.public()
        if self.value() == "no":
            return queryset.filter(status__in=Blog.PRIVATE)
        return queryset.none() if self.value() else queryset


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
            Q(last_brought_at__lt=timezone.now() - timedelta(days=365 * years)) if years else Q(last_brought_at=None)
        )


def last_brought_at() -> Subquery:
    """The date of a blog's newest post, shown or not. An undated post counts from when it was found."""
    date = Case(When(listed_at=BOTTOM, then=Coalesce("found_at", "updated_at")), default="listed_at")
    newest_first = Post.objects.filter(blog=OuterRef("pk")).order_by("-listed_at", "-pk")
    return Subquery(newest_first.values(date=date)[:1])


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
