"""Reads the site's totals, and its counts by category, language and group."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.db.models import Count, Q, Sum
from django.utils import timezone

from aggregator.models import Blog, Caller, Category, Group, Post, Tally, Total
from aggregator.models.readers import muted_by
from aggregator.queries.site_counts import site_counts, uncounted_blogs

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
    names: dict[str, str]
    post_count: int

    def name_in(self, language: str) -> str:
        return self.names.get(language) or self.name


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
        CategoryCount(category.slug, category.name, category.names, counts.get(category.slug, 0))
        for category in Category.objects.all()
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
