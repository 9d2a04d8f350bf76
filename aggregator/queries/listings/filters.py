"""Declares what a listing can be asked for.

One line here makes a filter's REST parameter, GraphQL argument, saved-list key, OpenAPI text and cache key. If the line
has a `where`, which turns the filter's value into a `Q` with any lookup, nothing else is needed. `conditions.py`,
`posts.py` and `blogs.py` apply the few filters that need more than a condition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import Any, Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from aggregator.core.addresses import checked_address, link_key
from aggregator.core.errors import Invalid
from aggregator.core.local_time import day_start
from aggregator.core.parameters import FLAG, ID, MOMENT, Parameters, ValueKind, choice, one_of, parameter, text
from aggregator.core.words import fold_label
from aggregator.models import Blog, Group, Tier, Total
from aggregator.queries.search import directory
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.rules.terms.queries import MAX_QUERY_CHARACTERS, checked_query, tidy_query
from aggregator.store.blogs.lookup import has_address
from aggregator.store.posts.mentions import mentions_of, mentions_of_blog


class PostSort(StrEnum):
    LATEST = "latest"
    POPULAR = "popular"
    TRENDING = "trending"
    DISCUSSED = "discussed"
    RELEVANCE = "relevance"
    OLDEST = "oldest"
    SAVED = "saved"


# Under each of these sorts, a post has a rank only if the named column is above 0.
RANKED_BY = {PostSort.POPULAR: "clicks", PostSort.TRENDING: "clicks", PostSort.DISCUSSED: "mentions"}


class BlogSort(StrEnum):
    NAME = "name"
    ACTIVITY = "activity"
    POPULAR = "popular"
    NEWEST = "newest"
    LAST_POST = "last_post"


class Window(StrEnum):
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    ALL = "all"

    @property
    def length(self) -> timedelta | None:
        days = {"day": 1, "week": 7, "month": 30}.get(self)
        return timedelta(days=days) if days else None


def _read_label(name: str) -> str:
    """Normalises a name, but keeps each comma that has a space after it, for `labels_meant` to interpret."""
    parts = [part.strip() for part in name.split(", ")]
    return ", ".join(fold_label(part) or part for part in parts if part)


def labels_meant(values: Iterable[str], exists: Callable[[str], bool]) -> list[str]:
    """Returns the names that a filter's values stand for.

    `Kingston, Ontario` is one name if `exists` says that the site has that name, and otherwise it is two.
    """
    names = []
    for value in values:
        if ", " in value and exists(fold_label(value)):
            names.append(fold_label(value))
        else:
            names += value.split(", ")
    return names


LOWER_CASE = text(str.lower)
LABEL = replace(text(_read_label), separator=r",(?! )")  # `labels_meant` interprets the other commas.
SEARCH = text(checked_query, MAX_QUERY_CHARACTERS)
SEARCH_HELP = 'Words, "exact phrases" and beginnings*, all of which must occur, and -words that must not. OR joins two'
BLOG_SEARCH_HELP = "Words of its name or description, or their beginnings, or its address"
SORT_HELP = "`latest` by default. `relevance` needs `q`. `saved` lists bookmarks, the last one saved first"
RANKED_ONLY_HELP = "Ends with the ranking. Under `popular`, that leaves out what nobody has clicked"
UNDATED = Q(listed_at=LISTED_LAST)
DATED = ~UNDATED

Texts = tuple[str, ...]
Ids = tuple[int, ...] | None


def any_text(kind: ValueKind, description: str, where: Callable[[Texts], Q] | None = None) -> Any:
    """Declares a filter that takes several texts. Given none, it filters nothing out."""
    return parameter(kind, description, default=(), many=True, where=where)


def any_id(description: str, where: Callable[[Ids], Q] | None = None) -> Any:
    """Declares a filter that takes several ids. An empty list is still a filter, so `ids=` matches nothing."""
    return parameter(ID, description, many=True, where=where)


def _blogs_in(groups: Texts) -> QuerySet[Any, Any]:
    """Returns a subquery for the ids of the blogs in any of these groups."""
    keys = labels_meant(groups, lambda key: Group.objects.filter(key=key).exists())
    return Blog.groups.through.objects.filter(group__key__in=keys).values("blog_id")


def _writes_in(codes: Texts) -> Q:
    """Matches a blog by its own language, or by that of any of its public posts, as its totals record them."""
    totals = Total.objects.filter(blog=OuterRef("pk"), kind=Total.Kind.POSTS, at=0, key="", language__in=codes)
    return Q(language__in=codes) | Q(Exists(totals))


def _listed_after(moment: str) -> Q:
    """Matches posts after a time, or on or after a date."""
    if _is_a_date(moment):
        return DATED & Q(listed_at__gte=as_time(moment))
    return DATED & Q(listed_at__gt=as_time(moment))


def _listed_before(moment: str) -> Q:
    return DATED & Q(listed_at__lt=as_time(moment))


def _is_a_date(moment: str) -> bool:
    return "T" not in moment


def as_time(moment: str) -> datetime:
    return day_start(date.fromisoformat(moment)) if _is_a_date(moment) else datetime.fromisoformat(moment)


def _is_at(url: str) -> Q:
    """Matches the post at an address, with or without the address's fragment."""
    without_fragment = url.partition("#")[0]
    return Q(link_key__in={link_key(url), link_key(without_fragment)})


@dataclass(frozen=True)
class SavableFilter(Parameters):
    """The filters of posts that a saved list can hold."""

    sort: PostSort | None = parameter(choice(PostSort), SORT_HELP)
    window: Window | None = parameter(choice(Window), "How far back `listed_at` may lie")
    after: str = parameter(MOMENT, "Listed after this time, or on or after this date", default="", where=_listed_after)
    before: str = parameter(MOMENT, "Listed before this time or date", default="", where=_listed_before)
    language: Texts = any_text(LOWER_CASE, "BCP 47 language codes", lambda codes: Q(language__in=codes))
    category: Texts = any_text(LOWER_CASE, "Slugs of categories")
    tag: Texts = any_text(LABEL, "Tags")
    author: Texts = any_text(LABEL, "Authors' whole names")
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog__in=ids))
    exclude_blog: Ids = any_id("Ids of blogs to leave out", lambda ids: ~Q(blog__in=ids))
    group: Texts = any_text(LABEL, "Names of groups of blogs", lambda groups: Q(blog__in=_blogs_in(groups)))
    q: str = parameter(SEARCH, SEARCH_HELP, default="")
    url: str = parameter(text(partial(checked_address, "url")), "A post's own address", default="", where=_is_at)
    mentioning: int | None = parameter(ID, "Only other blogs' posts that link to this post", where=mentions_of)
    mentioning_blog: int | None = parameter(
        ID, "Only other blogs' posts that link to any post of this blog", where=mentions_of_blog
    )
    ids: Ids = any_id("Only the posts with these ids", lambda ids: Q(pk__in=ids))
    unread: bool = parameter(FLAG, "Only what this reader has not read", default=False)
    saved: bool = parameter(FLAG, "Only this reader's bookmarks", default=False)
    following: bool = parameter(FLAG, "Only from the blogs that this reader follows", default=False)

    @property
    def personal(self) -> list[str]:
        """Returns the names of the filters that are set and that only a reader can use."""
        return [name for name in ("unread", "saved", "following") if getattr(self, name)]

    def as_stored(self) -> dict[str, Any]:
        """Returns the JSON in which a saved list or an announcer keeps this filter."""
        return replace(self, q=tidy_query(self.q)).chosen()

    def checked(self) -> Self:
        if self.sort == PostSort.RELEVANCE and not self.q:
            raise Invalid("sort", "relevance needs a search in q")
        # A default that was named is dropped, so that both spellings of a request share a cache key.
        sort = None if self.sort == PostSort.LATEST else self.sort
        window = None if self.window == Window.ALL else self.window
        return replace(self, sort=sort, window=window)._with_what_its_sort_implies()

    def _with_what_its_sort_implies(self) -> Self:
        return replace(self, saved=True) if self.sort == PostSort.SAVED else self


@dataclass(frozen=True)
class PostFilter(SavableFilter):
    list: int | None = parameter(ID, "The id of one of the caller's saved lists")
    ranked_only: bool = parameter(FLAG, RANKED_ONLY_HELP, default=False)

    def checked(self) -> Self:
        """Keeps a default sort or window that is named beside a saved list, since it overrides the list's own."""
        return super().checked() if self.list is None else self._with_what_its_sort_implies()


@dataclass(frozen=True)
class BlogFilter(Parameters):
    sort: BlogSort | None = parameter(choice(BlogSort), "`name` by default")
    window: Window | None = parameter(choice(Window), "How far back the posts that count for `popular` may lie")
    ranked_only: bool = parameter(FLAG, RANKED_ONLY_HELP, default=False)
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes, of the blog or of any of its posts", _writes_in)
    group: Texts = any_text(LABEL, "Names of groups of blogs", lambda groups: Q(pk__in=_blogs_in(groups)))
    tier: Texts = any_text(one_of(Tier), "Bands of the activity score", lambda tiers: Q(queue__tier__in=tiers))
    status: Texts = any_text(
        one_of(Blog.Status), "`pending` and `hidden` match only for staff", lambda statuses: Q(status__in=statuses)
    )
    ids: Ids = any_id("Only the blogs with these ids", lambda ids: Q(pk__in=ids))
    url: str = parameter(text(), "The address of its site or feed", default="", where=has_address)
    q: str = parameter(SEARCH, BLOG_SEARCH_HELP, default="", where=directory.in_blog)
    following: bool = parameter(FLAG, "Only the blogs that this reader follows", default=False)
    muted: bool = parameter(FLAG, "Only the blogs that this reader has muted", default=False)
