"""What a listing can be asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, Self

from aggregator.core.errors import Invalid
from aggregator.core.parameters import Parameters, spelt
from aggregator.core.words import label
from aggregator.models import Blog
from aggregator.search import matching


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


@dataclass(frozen=True)
class PostFilter:
    sort: PostSort | None = None
    window: Window | None = None
    language: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    tag: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    blog: tuple[int, ...] | None = None
    ids: tuple[int, ...] | None = None
    q: str = ""
    unread: bool = False
    list: str = ""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        read = Parameters(given)
        saved = read.text("list", 50)
        sort, window = read.choice("sort", PostSort), read.choice("window", Window)
        return cls(
            # Beside a saved list, naming the default overrides the list's own choice.
            sort=None if sort == PostSort.LATEST and not saved else sort,
            window=None if window == Window.ALL and not saved else window,
            language=read.many("language", str.lower),
            category=read.many("category", str.lower),
            tag=read.many("tag", lambda tag: label(tag) or tag),
            group=read.many("group", lambda group: label(group) or group),
            blog=read.ids("blog"),
            ids=read.ids("ids"),
            q=_query(read),
            unread=read.flag("unread"),
            list=saved,
        )

    def spelt(self) -> dict[str, str]:
        return spelt(vars(self))


@dataclass(frozen=True)
class BlogFilter:
    sort: BlogSort | None = None
    window: Window | None = None
    language: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    tier: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    ids: tuple[int, ...] | None = None
    url: str = ""
    q: str = ""

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        read = Parameters(given)
        return cls(
            sort=read.choice("sort", BlogSort),
            window=read.choice("window", Window),
            language=read.many("language", str.lower),
            group=read.many("group", lambda group: label(group) or group),
            tier=read.choices("tier", Blog.Tier),
            status=read.choices("status", Blog.Status),
            ids=read.ids("ids"),
            url=read.text("url"),
            q=_query(read),
        )

    def spelt(self) -> dict[str, str]:
        return spelt(vars(self))


def _query(read: Parameters) -> str:
    typed = read.text("q", matching.LONGEST_QUERY)
    phrases = matching.phrases(typed)
    if len(phrases) > matching.MOST_PHRASES:
        raise Invalid("q", f"give at most {matching.MOST_PHRASES} words or phrases")
    tidy = " ".join(f'"{phrase}"' if " " in phrase else phrase for phrase in phrases)
    return tidy if 0 < len(tidy) <= matching.LONGEST_QUERY else typed
