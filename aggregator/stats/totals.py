"""Totals and counts."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.db.models import Count, Sum
from django.utils import timezone

from aggregator.models import Blog, Category, Group, Label, Post, Tally
from aggregator.posts.indexing import category_key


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
        posts=blogs.aggregate(total=Sum("post_count", default=0))["total"],
        clicks=posts.filter(clicks__gt=0).aggregate(total=Sum("clicks", default=0))["total"],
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


def categories() -> list[CategoryCount]:
    """All labels less the few of unseen posts, which spares a join with every post."""
    known = {category_key(category.slug): category for category in Category.objects.all()}
    labels = Label.objects.filter(key__in=known).values_list("key")
    counts = dict(labels.annotate(n=Count("*")))
    unseen = dict(labels.filter(post__in=Post.objects.not_public()).annotate(n=Count("*")))
    return [CategoryCount(it.slug, it.name, counts.get(key, 0) - unseen.get(key, 0)) for key, it in known.items()]


def languages() -> list[LanguageCount]:
    posts = Post.objects.exclude(language="")
    everything = posts.values_list("language").annotate(n=Count("*"))
    unseen = dict(posts.not_public().values_list("language").annotate(n=Count("*")))
    counts = [LanguageCount(code, count - unseen.get(code, 0)) for code, count in everything]
    return sorted((each for each in counts if each.post_count > 0), key=lambda each: (-each.post_count, each.code))


def groups() -> list[GroupCount]:
    counted = Group.objects.filter(blogs__in=Blog.objects.public()).annotate(n=Count("blogs"))
    return [GroupCount(*row) for row in counted.order_by("key").values_list("name", "key", "n")]
