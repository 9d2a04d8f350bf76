"""Counting clicks: one for each visitor, post and day. The visitor's first of the day on a blog is also a visit."""

import math
import re
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.db.deferred import Deferred
from aggregator.core.db.prepared import exists, prepared
from aggregator.core.hashing import hash64
from aggregator.models import Blog, Click, Post
from aggregator.store.totals import tallies

HALF_LIFE = timedelta(hours=12)
SPICE_STEPS = (1, 4, 16, 64)
ROBOT = re.compile(
    r"(?<!cu)bot\b|bot[/_-]|crawl|spider|slurp|preview|fetch|monitor|scan|headless|externalhit|whatsapp/|mastodon/"
    r"|https?://|^(curl|wget|python|java/|go-http|libwww|node|axios|scrapy|blogwire)",
    re.IGNORECASE,
)
REMEMBER = 'INSERT INTO aggregator_click ("key", day) VALUES (%s, %s), (%s, %s) ON CONFLICT DO NOTHING RETURNING "key"'


def spice(clicks: int) -> int:
    return 1 + sum(clicks >= step for step in SPICE_STEPS)


def heat(clicks: int, listed_at: datetime) -> float:
    """Orders posts as clicks that halve in worth every half-life of the post's age, yet changes only on a click."""
    return math.log2(clicks) + listed_at.timestamp() / HALF_LIFE.total_seconds()


@prepared
def clicked_post(post_id: int) -> QuerySet[Post]:
    """If it is public, with all that says where a click on it leads."""
    return Post.objects.public().filter(pk=post_id).select_related("blog").only("url", "blog__url", "blog__feed_url")


def count_click(post: Post, visitor: str, user_agent: str) -> None:
    if not user_agent or ROBOT.search(user_agent):
        return
    now = timezone.now()
    key, visit_key = (
        hash64(salted_hmac("click", f"{now.date()} {what} {visitor}", algorithm="sha256").digest())
        for what in (post.pk, f"blog {post.blog_id}")
    )
    if not exists(Click, key=key):
        _count(key, visit_key, post.blog_id, post.pk, now)


def _write_click(key: int, visit_key: int, blog_id: int, post_id: int, now: datetime) -> None:
    if key not in (first_today := _remember(key, visit_key, now)):  # a double click, whose other half came first
        return
    for blog, post in zip(_locked_blog(blog_id), _locked_post(post_id), strict=False):  # locked in the usual order
        clicks, is_visit = post.clicks + 1, visit_key in first_today
        save_fields(post, clicks=clicks, visits=post.visits + is_visit, heat=heat(clicks, post.listed_at))
        if post.visible:
            save_fields(blog, clicks=blog.clicks + 1, visits=blog.visits + is_visit)
        dimensions = [("blog", str(post.blog_id)), ("language", post.language or "und")]
        tallies.add("clicks", now, also=dimensions + [("category", slug) for slug in post.categories])


@prepared
def _locked_blog(blog_id: int) -> QuerySet[Blog]:
    return Blog.objects.select_for_update(no_key=True).filter(pk=blog_id).only("clicks", "visits")


@prepared
def _locked_post(post_id: int) -> QuerySet[Post]:
    columns = ("blog", "visible", "language", "categories", "listed_at", "clicks", "visits", "heat")
    return Post.objects.select_for_update().filter(pk=post_id).only(*columns)


def _remember(key: int, visit_key: int, now: datetime) -> set[int]:
    """Gives those that were new. It is one statement, since on a busy server a reader waits for each."""
    day = connection.ops.adapt_datefield_value(now.date())
    with connection.cursor() as cursor:
        return {new for (new,) in cursor.execute(REMEMBER, [key, day, visit_key, day]).fetchall()}


_count = Deferred(_write_click)


def update_blog_spice() -> None:
    """A blog is as spicy as its most clicked post of the last 30 days."""
    recent = Post.objects.public().filter(clicks__gt=0, listed_at__gte=timezone.now() - timedelta(days=30))
    wanted = {blog_id: spice(most) for blog_id, most in recent.values_list("blog_id").annotate(Max("clicks"))}
    present = dict(Blog.objects.filter(spice__gt=1).values_list("pk", "spice"))
    for blog_id in wanted.keys() | present.keys():
        if wanted.get(blog_id) != present.get(blog_id):
            Blog.objects.filter(pk=blog_id).update(spice=wanted.get(blog_id, 1))
