"""What a listing can be asked for.

One line here gives a filter's REST parameter, GraphQL argument, saved-list key, OpenAPI text and cache key. With a
`where`, that is all of it. `posts.py` and `blogs.py` apply the few that need more than a condition.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import Any, Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from aggregator.core.addresses import checked_address, link_key
from aggregator.core.errors import Invalid
from aggregator.core.parameters import FLAG, ID, MOMENT, Kind, Parameters, choice, one_of, parameter, text
from aggregator.core.words import label
from aggregator.models import Blog, Group, Tier, Total
from aggregator.queries.search import filtering
from aggregator.rules.identity.placement import BOTTOM
from aggregator.rules.terms.queries import LONGEST_QUERY, tidy_query
from aggregator.store.blogs.lookup import has_address
from aggregator.store.posts.mentions import mentions_of


class PostSort(StrEnum):
    LATEST = "latest"
    POPULAR = "popular"
    TRENDING = "trending"
    DISCUSSED = "discussed"
    RELEVANCE = "relevance"
    OLDEST = "oldest"


# A post has a rank only where this column is above 0.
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
    return ", ".join(label(part) or part for part in map(str.strip, name.split(", ")) if part)


def labels_meant(values: Iterable[str], exists: Callable[[str], bool]) -> list[str]:
    """`Kingston, Ontario` is one name where the site has that name, and otherwise two."""
    return [part for it in values for part in ([label(it)] if ", " in it and exists(label(it)) else it.split(", "))]


LOWER_CASE = text(str.lower)
LABEL = replace(text(_read_label), separator=r",(?! )")  # `labels_meant` settles the other commas
SEARCH = text(tidy_query, LONGEST_QUERY)
SEARCH_HELP = 'Words, "exact phrases" and beginnings*, all of which must occur, and -words that must not'
RANKED_ONLY_HELP = "Ends with the ranking. Under `popular`, that leaves out what nobody has clicked"
UNDATED = Q(listed_at=BOTTOM)
DATED = ~UNDATED

Texts = tuple[str, ...]
Ids = tuple[int, ...] | None


def any_text(kind: Kind, description: str, where: Callable[[Texts], Q] | None = None) -> Any:
    """An empty one is no filter."""
    return parameter(kind, description, default=(), many=True, where=where)


def any_id(description: str, where: Callable[[Ids], Q] | None = None) -> Any:
    """An empty one matches nothing."""
    return parameter(ID, description, many=True, where=where)


def _blogs_in(groups: Texts) -> QuerySet[Any, Any]:
    keys = labels_meant(groups, lambda key: Group.objects.filter(key=key).exists())
    return Blog.groups.through.objects.filter(group__key__in=keys).values("blog_id")


def _writes_in(codes: Texts) -> Q:
    """A blog writes in its own language and in those of its public posts, which its totals have."""
    totals = Total.objects.filter(blog=OuterRef("pk"), kind=Total.Kind.POSTS, at=0, key="", language__in=codes)
    return Q(language__in=codes) | Q(Exists(totals))


def _listed_after(moment: str) -> Q:
    return DATED & Q(("listed_at__gt" if "T" in moment else "listed_at__gte", _as_time(moment)))


def _listed_before(moment: str) -> Q:
    return DATED & Q(listed_at__lt=_as_time(moment))


def _as_time(moment: str) -> datetime:
    return datetime.fromisoformat(moment).replace(tzinfo=UTC)


def _is_at(url: str) -> Q:
    return Q(link_key__in={link_key(url), link_key(url.partition("#")[0])})


@dataclass(frozen=True)
class SavableFilter(Parameters):
    """The filters of posts that a saved list can hold."""

    sort: PostSort | None = parameter(choice(PostSort), "`latest` by default. `relevance` needs `q`")
    window: Window | None = parameter(choice(Window), "How far back `listed_at` may lie")
    after: str = parameter(MOMENT, "Listed after this time, or on or after this date", default="", where=_listed_after)
    before: str = parameter(MOMENT, "Listed before this time or date", default="", where=_listed_before)
    language: Texts = any_text(LOWER_CASE, "BCP 47 codes", lambda codes: Q(language__in=codes))
    category: Texts = any_text(LOWER_CASE, "Slugs")
    tag: Texts = any_text(LABEL, "Tags")
    author: Texts = any_text(LABEL, "Authors' whole names")
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog__in=ids))
    exclude_blog: Ids = any_id("Ids of blogs to leave out", lambda ids: ~Q(blog__in=ids))
    group: Texts = any_text(LABEL, "Names of groups of blogs", lambda groups: Q(blog__in=_blogs_in(groups)))
    q: str = parameter(SEARCH, SEARCH_HELP, default="")
    url: str = parameter(text(partial(checked_address, "url")), "A post's own address", default="", where=_is_at)
    mentioning: int | None = parameter(ID, "The id of a post that these link to, from other blogs", where=mentions_of)
    ids: Ids = any_id("Only these", lambda ids: Q(pk__in=ids))
    unread: bool = parameter(FLAG, "Only what this reader has not read", default=False)
    saved: bool = parameter(FLAG, "Only this reader's bookmarks", default=False)
    following: bool = parameter(FLAG, "Only from the blogs that this reader follows", default=False)

    @property
    def personal(self) -> list[str]:
        """The names of those that are set and need a reader."""
        return [name for name in ("unread", "saved", "following") if getattr(self, name)]

    def checked(self) -> Self:
        if self.sort == PostSort.RELEVANCE and not self.q:
            raise Invalid("sort", "relevance needs a search in q")
        sort = None if self.sort == PostSort.LATEST else self.sort
        return replace(self, sort=sort, window=None if self.window == Window.ALL else self.window)


@dataclass(frozen=True)
class PostFilter(SavableFilter):
    list: int | None = parameter(ID, "The id of one of the caller's saved lists")
    ranked_only: bool = parameter(FLAG, RANKED_ONLY_HELP, default=False)

    def checked(self) -> Self:
        """Beside a saved list, naming the default sort or window overrides the list's own."""
        return super().checked() if self.list is None else self

    def conditions(self) -> Any:
        """What counts or marks a listing's posts takes no ranking, so `ranked_only` is also a condition."""
        conditions = super().conditions()
        if self.ranked_only and self.sort in RANKED_BY:
            conditions.append(Q((f"{RANKED_BY[self.sort]}__gt", 0)))
        return conditions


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
    ids: Ids = any_id("Only these", lambda ids: Q(pk__in=ids))
    url: str = parameter(text(), "The address of its site or feed", default="", where=has_address)
    q: str = parameter(SEARCH, SEARCH_HELP, default="", where=filtering.in_blog)
    following: bool = parameter(FLAG, "Only those that this reader follows", default=False)
    muted: bool = parameter(FLAG, "Only those that this reader has muted", default=False)
