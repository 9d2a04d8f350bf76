"""What a listing can be asked for.

One line here gives a filter's REST parameter, GraphQL argument, saved-list key, OpenAPI text and cache key. With a
`where`, that is all of it. `posts.py` and `blogs.py` apply the few that need more than a condition.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import StrEnum
from typing import Any, Self

from django.db.models import Q, QuerySet

from aggregator.blogs.lookup import has_address
from aggregator.core.parameters import FLAG, ID, Kind, Parameters, choice, one_of, parameter, text
from aggregator.core.words import label
from aggregator.models import Blog, Tier
from aggregator.search import filtering
from aggregator.search.queries import LONGEST_QUERY, tidy_query


class PostSort(StrEnum):
    LATEST = "latest"
    POPULAR = "popular"
    TRENDING = "trending"


class BlogSort(StrEnum):
    NAME = "name"
    ACTIVITY = "activity"
    POPULAR = "popular"


class Window(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    ALL = "all"

    @property
    def length(self) -> timedelta | None:
        days = {"day": 1, "week": 7, "month": 30}.get(self)
        return timedelta(days=days) if days else None


LOWER_CASE = text(str.lower)
LABEL = text(lambda name: label(name) or name)
SEARCH = text(tidy_query, LONGEST_QUERY)
SEARCH_HELP = 'Words and "quoted phrases", all of which must occur'

Texts = tuple[str, ...]
Ids = tuple[int, ...] | None


def any_text(kind: Kind, description: str, where: Callable[[Texts], Q] | None = None) -> Any:
    """An empty one is no filter."""
    return parameter(kind, description, default=(), many=True, where=where)


def any_id(description: str, where: Callable[[Ids], Q] | None = None) -> Any:
    """An empty one matches nothing."""
    return parameter(ID, description, many=True, where=where)


def _blogs_in(groups: Texts) -> QuerySet[Any, Any]:
    return Blog.groups.through.objects.filter(group__key__in=groups).values("blog_id")


@dataclass(frozen=True)
class SavableFilter(Parameters):
    """The filters of posts that a saved list can hold."""

    sort: PostSort | None = parameter(choice(PostSort), "`latest` by default")
    window: Window | None = parameter(choice(Window), "How far back `listed_at` may lie")
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes", lambda codes: Q(language__in=codes))
    category: Texts = any_text(LOWER_CASE, "Slugs")
    tag: Texts = any_text(LABEL, "Tags")
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog__in=ids))
    group: Texts = any_text(LABEL, "Names of groups of blogs", lambda groups: Q(blog__in=_blogs_in(groups)))
    q: str = parameter(SEARCH, SEARCH_HELP, default="")
    ids: Ids = any_id("Only these", lambda ids: Q(pk__in=ids))
    unread: bool = parameter(FLAG, "Only what this reader has not read", default=False)

    def checked(self) -> Self:
        sort = None if self.sort == PostSort.LATEST else self.sort
        return replace(self, sort=sort, window=None if self.window == Window.ALL else self.window)


@dataclass(frozen=True)
class PostFilter(SavableFilter):
    list: int | None = parameter(ID, "The id of one of the caller's saved lists")

    def checked(self) -> Self:
        """Beside a saved list, naming the default sort or window overrides the list's own."""
        return super().checked() if self.list is None else self


@dataclass(frozen=True)
class BlogFilter(Parameters):
    sort: BlogSort | None = parameter(choice(BlogSort), "`name` by default")
    window: Window | None = parameter(choice(Window), "How far back the posts that count for `popular` may lie")
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes", lambda codes: Q(language__in=codes))
    group: Texts = any_text(LABEL, "Names of groups of blogs", lambda groups: Q(pk__in=_blogs_in(groups)))
    tier: Texts = any_text(one_of(Tier), "Bands of the activity score", lambda tiers: Q(queue__tier__in=tiers))
    status: Texts = any_text(
        one_of(Blog.Status), "`pending` and `hidden` match only for staff", lambda statuses: Q(status__in=statuses)
    )
    ids: Ids = any_id("Only these", lambda ids: Q(pk__in=ids))
    url: str = parameter(text(), "The address of its site or feed", default="", where=has_address)
    q: str = parameter(SEARCH, SEARCH_HELP, default="", where=filtering.in_blog)
