"""Totals and counts."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean
from typing import Any

from django.db.models import Case, Count, F, Q, Sum, When
from django.utils import timezone

from aggregator.core.db.prepared import prepared
from aggregator.models import Blog, Caller, Category, Group, Post, Tally, Total
from aggregator.models.readers import muted_by


@dataclass(frozen=True)
class Freshness:
    """Seconds from publication to arrival, for the posts of the last seven days."""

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
    now, blogs, posts = timezone.now(), Blog.objects.public(), Post.objects.public()
    tiers = dict(blogs.values_list("queue__tier").annotate(Count("pk")))
    last_day = Tally.objects.filter(metric__in=["clicks", "polls"], by="", hour__gt=now - timedelta(days=1))
    tallied = dict(last_day.values_list("metric").annotate(Sum("count")))
    news = posts.filter(listed_at__gte=now - timedelta(days=7), delay__isnull=False)
    delays = [delay or 0 for delay in news.order_by("delay").values_list("delay", flat=True)]
    return Stats(
        blogs=sum(tiers.values()),
        posts=sum(sums(Total.Kind.POSTS, "language", uncounted_for(None)).values()),
        clicks=blogs.filter(clicks__gt=0).aggregate(total=Sum("clicks", default=0))["total"],
        posts_last_day=posts.filter(listed_at__gte=now - timedelta(days=1)).count(),
        clicks_last_day=tallied.get("clicks", 0),
        polls_last_day=tallied.get("polls", 0),
        tiers=Tiers(**tiers),
        freshness=_freshness(delays),
    )


def _freshness(delays: list[int]) -> Freshness:
    """The delays are in order."""
    if not delays:
        return Freshness(0, None, None, None)
    return Freshness(len(delays), round(fmean(delays)), delays[len(delays) // 2], delays[len(delays) * 95 // 100])


def categories(caller: Caller = None) -> list[CategoryCount]:
    counts = sums(Total.Kind.CATEGORY, "key", uncounted_for(caller))
    return [CategoryCount(it.slug, it.name, counts.get(it.slug, 0)) for it in Category.objects.all()]


def languages(caller: Caller = None) -> list[LanguageCount]:
    counts = sums(Total.Kind.POSTS, "language", uncounted_for(caller), ~Q(language=""))
    return [LanguageCount(*it) for it in sorted(counts.items(), key=lambda it: (-it[1], it[0]))]


def uncounted_for(caller: Caller) -> frozenset[int]:
    """The blogs whose totals are left out: those that a reader has muted, and those still being taken out of view."""
    return muted_by(caller) | frozenset(_withdrawing())


_withdrawing = prepared(lambda: Blog.objects.withdrawing().values_list("pk", flat=True))


def sums(kind: Total.Kind, by: str, muted: Collection[int], *which: Q) -> dict[Any, int]:
    """The site's totals, less those of the muted blogs."""
    net = Sum(Case(When(blog=Total.SITE, then=F("count")), default=-F("count")))
    rows = Total.objects.filter(*which, kind=kind, blog__in=[Total.SITE, *muted]).values_list(by).annotate(n=net)
    return {key: count for key, count in rows if count > 0}


def groups(caller: Caller) -> list[GroupCount]:
    counted = Group.objects.filter(blogs__in=Blog.objects.public().exclude(pk__in=muted_by(caller))).annotate(
        n=Count("blogs")
    )
    return [GroupCount(*row) for row in counted.order_by("key").values_list("name", "key", "n")]
