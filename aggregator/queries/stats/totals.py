"""Reads the site's totals, and its counts by category, language and group."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean
from typing import Any

from django.db.models import Case, Count, F, Q, Sum, When
from django.utils import timezone

from aggregator.models import Blog, Caller, Category, Group, Post, Tally, Total
from aggregator.models.readers import muted_by

FRESHNESS_PERIOD = timedelta(days=7)


@dataclass(frozen=True)
class Freshness:
    """How many seconds the posts of the last seven days took from publication to arrival."""

    posts: int
    mean_seconds: int | None
    median_seconds: int | None
    p95_seconds: int | None


@dataclass(frozen=True)
class Tiers:
    hot: int = 0
    active: int = 0
    quiet: int = 0
    dormant: int = 0


@dataclass(frozen=True)
class Stats:
    blogs: int
    posts: int
    clicks: int
    posts_last_day: int
    clicks_last_day: int
    polls_last_day: int
    tiers: Tiers
    freshness: Freshness


@dataclass(frozen=True)
class CategoryCount:
    slug: str
    name: str
    post_count: int


@dataclass(frozen=True)
class LanguageCount:
    code: str
    post_count: int


@dataclass(frozen=True)
class GroupCount:
    name: str
    key: str
    blog_count: int


def site_totals() -> Stats:
    now = timezone.now()
    day_ago = now - timedelta(days=1)
    blogs = Blog.objects.public()
    posts = Post.objects.public()
    blogs_by_tier = dict(blogs.values_list("queue__tier").annotate(Count("pk")))
    posts_by_language = site_counts(Total.Kind.POSTS, "language", uncounted_blogs(None))
    tallies = Tally.objects.filter(metric__in=["clicks", "polls"], by="", hour__gt=day_ago)
    last_day = dict(tallies.values_list("metric").annotate(Sum("count")))
    timed_posts = posts.filter(listed_at__gte=now - FRESHNESS_PERIOD, delay__isnull=False)
    delays = [delay or 0 for delay in timed_posts.order_by("delay").values_list("delay", flat=True)]
    return Stats(
        blogs=sum(blogs_by_tier.values()),
        posts=sum(posts_by_language.values()),
        clicks=blogs.filter(clicks__gt=0).aggregate(total=Sum("clicks", default=0))["total"],
        posts_last_day=posts.filter(listed_at__gte=day_ago).count(),
        clicks_last_day=last_day.get("clicks", 0),
        polls_last_day=last_day.get("polls", 0),
        tiers=Tiers(**blogs_by_tier),
        freshness=_freshness(delays),
    )


def _freshness(sorted_delays: list[int]) -> Freshness:
    count = len(sorted_delays)
    if not count:
        return Freshness(0, None, None, None)
    return Freshness(
        posts=count,
        mean_seconds=round(fmean(sorted_delays)),
        median_seconds=sorted_delays[count // 2],
        p95_seconds=sorted_delays[count * 95 // 100],
    )


def categories(caller: Caller = None) -> list[CategoryCount]:
    """Returns every category, even one with no posts."""
    counts = site_counts(Total.Kind.CATEGORY, "key", uncounted_blogs(caller))
    return [
        CategoryCount(category.slug, category.name, counts.get(category.slug, 0)) for category in Category.objects.all()
    ]


def languages(caller: Caller = None) -> list[LanguageCount]:
    """Returns the languages that have posts, the most used first."""
    counts = site_counts(Total.Kind.POSTS, "language", uncounted_blogs(caller), ~Q(language=""))
    found = [LanguageCount(code, post_count) for code, post_count in counts.items()]
    return sorted(found, key=lambda language: (-language.post_count, language.code))


def groups(caller: Caller) -> list[GroupCount]:
    """Returns the groups that have a public blog which the caller has not muted."""
    blogs = Blog.objects.public().exclude(pk__in=muted_by(caller))
    counted = Group.objects.filter(blogs__in=blogs).annotate(blog_count=Count("blogs"))
    return [GroupCount(*row) for row in counted.order_by("key").values_list("name", "key", "blog_count")]


def uncounted_blogs(caller: Caller) -> frozenset[int]:
    """Returns the ids of the blogs to leave out of totals: the muted ones, and those still being taken out of view."""
    return muted_by(caller) | frozenset(Blog.objects.withdrawing().values_list("pk", flat=True))


def site_counts(kind: Total.Kind, column: str, uncounted: Collection[int], *conditions: Q) -> dict[Any, int]:
    """Returns the site's totals of one kind for each value of a column, less the totals of the uncounted blogs."""
    rows = Total.objects.filter(*conditions, kind=kind, blog__in=[Total.SITE, *uncounted])
    signed_count = Case(When(blog=Total.SITE, then=F("count")), default=-F("count"))
    counts = rows.values_list(column).annotate(net=Sum(signed_count))
    return {value: count for value, count in counts if count > 0}
