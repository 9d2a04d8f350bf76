"""Totals and counts."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from aggregator.models import Blog, Caller, Category, Group, Label, Post, Tally
from aggregator.models.readers import muted_by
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


def categories(caller: Caller = None) -> list[CategoryCount]:
    """All labels less the few of unseen posts, which spares a join with every post."""
    known = {category_key(category.slug): category for category in Category.objects.all()}
    labels = Label.objects.filter(key__in=known).values_list("key")
    counts = Counter(dict(labels.annotate(n=Count("*"))))
    for unseen in _unseen(caller):
        counts.subtract(dict(labels.filter(post__in=unseen).annotate(n=Count("*"))))
    return [CategoryCount(it.slug, it.name, counts[key]) for key, it in known.items()]


def languages(caller: Caller = None) -> list[LanguageCount]:
    counts = Counter(dict(Post.objects.exclude(language="").values_list("language").annotate(n=Count("*"))))
    for unseen in _unseen(caller):
        counts.subtract(dict(unseen.values_list("language").annotate(n=Count("*"))))
    return [LanguageCount(*it) for it in sorted((+counts).items(), key=lambda it: (-it[1], it[0]))]


def _unseen(caller: Caller) -> list[QuerySet[Post]]:
    """In two parts, each of which has its index."""
    return [Post.objects.not_public(), Post.objects.public().filter(blog__in=muted_by(caller))]


def groups(caller: Caller) -> list[GroupCount]:
    counted = Group.objects.filter(blogs__in=Blog.objects.public().exclude(pk__in=muted_by(caller))).annotate(
        n=Count("blogs")
    )
    return [GroupCount(*row) for row in counted.order_by("key").values_list("name", "key", "n")]
