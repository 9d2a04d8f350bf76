"""Provides the filters and the search of the admin's list of blogs."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils import timezone

from aggregator.admin.large_tables import OpenEndedFilter
from aggregator.core.addresses import address_key, host_of
from aggregator.core.db.lookups import among
from aggregator.models import Address, Blog, Group, Post
from aggregator.operations.moderation import decisions
from aggregator.queries.search import directory
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.rules.terms.queries import MAX_QUERY_CHARACTERS, checked_query

YEAR = timedelta(days=365)
# Each kind of trouble has a label, and a function that returns its condition as of this moment.
TROUBLES: dict[str, tuple[str, Callable[[], Q]]] = {
    "held": ("Held", lambda: decisions.HELD),
    "burst": ("Has held posts", lambda: decisions.HAS_HELD_POSTS),
    "moved": ("Redirect waiting", lambda: decisions.REDIRECTED),
    "asked": ("Owner asks to move", lambda: decisions.ASKED_TO_MOVE),
    "quota": ("Over its quota", decisions.over_quota),
    "doubtful": ("Address may be secret", lambda: among(decisions.ids_with_doubtful_feeds())),
    "gone": ("Gone", lambda: decisions.GONE),
    "failing": ("Failing", lambda: Q(health__failures__gt=0)),
}


class TroubleFilter(SimpleListFilter):
    title = "trouble"
    parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, label) for name, (label, _) in TROUBLES.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        value = self.value()
        if not value:
            return queryset
        if value not in TROUBLES:
            return queryset.none()
        _, make_condition = TROUBLES[value]
        return queryset.filter(make_condition())


class PublicFilter(SimpleListFilter):
    """Lets the dashboard, whose figures count only public blogs, link to lists of the same blogs."""

    title = "public"
    parameter_name = "public"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Yes"), ("no", "No")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        if self.value() == "yes":
            return queryset & Blog.objects.public()
        if self.value() == "no":
            return queryset.filter(status__in=Blog.PRIVATE)
        return queryset.none() if self.value() else queryset


class GroupFilter(OpenEndedFilter):
    title = "group"
    parameter_name = "group"
    lookup = "groups__key"

    def offered(self) -> Iterable[tuple[str, str]]:
        return Group.objects.filter(pk__in=Blog.groups.through.objects.values("group")).values_list("key", "name")


class SilenceFilter(SimpleListFilter):
    """Filters by `newest_post_at`, with which BlogAdmin annotates its blogs."""

    title = "last post"
    parameter_name = "silent"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("1", "Over a year ago"), ("3", "Over 3 years ago"), ("always", "Never")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Blog]) -> QuerySet[Blog]:
        value = self.value()
        if value == "always":
            return queryset.filter(Q(newest_post_at=None))
        if value in ("1", "3"):
            return queryset.filter(Q(newest_post_at__lt=timezone.now() - int(value) * YEAR))
        return queryset.none() if value else queryset


def newest_post_at() -> Subquery:
    """Returns the date of a blog's newest post, public or not. An undated post counts from when it was found."""
    date = Case(When(listed_at=LISTED_LAST, then=Coalesce("found_at", "updated_at")), default="listed_at")
    newest_first = Post.objects.filter(blog=OuterRef("pk")).order_by("-listed_at", "-pk")
    return Subquery(newest_first.values(date=date)[:1])


def search_blogs(blogs: QuerySet[Blog], typed: str) -> QuerySet[Blog]:
    """Returns the blogs that the directory would find.

    A feed's address finds its blog, and any other address finds the blogs on its host.
    """
    words = typed
    if "://" in typed:
        try:
            key = address_key(typed)
            words = host_of(typed)
        except ValueError:
            return blogs.none()
        if known := Address.objects.filter(key=key).first():
            return blogs.filter(pk=known.blog_id)
    try:
        return blogs.filter(directory.in_blog(checked_query(words[:MAX_QUERY_CHARACTERS])))
    except ValueError:
        return blogs.none()
