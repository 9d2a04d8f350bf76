"""Counting clicks: one for each visitor, post and day. The visitor's first of the day on a blog is also a visit."""

import math
import re
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from aggregator.core.bulk_rows import save_fields
from aggregator.core.deferred import Deferred
from aggregator.core.hashing import hash64
from aggregator.core.prepared import prepared
from aggregator.models import Blog, Click, Post
from aggregator.site import tallies

HALF_LIFE = timedelta(hours=12)
SPICE_STEPS = (1, 4, 16, 64)
ROBOT = re.compile(
    r"(?<!cu)bot\b|bot[/_-]|crawl|spider|slurp|preview|fetch|monitor|scan|headless|externalhit|whatsapp/|mastodon/"
    r"|https?://|^(curl|wget|python|java/|go-http|libwww|node|axios|scrapy|blogwire)",
    re.IGNORECASE,
)
REMEMBER = 'INSERT INTO aggregator_click ("key", day) VALUES (%s, %s) ON CONFLICT DO NOTHING'


def spice(clicks: int) -> int:
    return 1 + sum(clicks >= step for step in SPICE_STEPS)


def heat(clicks: int, listed_at: datetime) -> float:
    """Orders posts as clicks that halve in worth every half-life of the post's age, yet changes only on a click."""
    return math.log2(clicks) + listed_at.timestamp() / HALF_LIFE.total_seconds()


def count_click(post: Post, visitor: str, user_agent: str) -> None:
    if not user_agent or ROBOT.search(user_agent):
        return
    now = timezone.now()
    key, visit_key = (
        hash64(salted_hmac("click", f"{now.date()} {what} {visitor}", algorithm="sha256").digest())
        for what in (post.pk, f"blog {post.blog_id}")
    )
    if not Click.objects.filter(key=key).exists():
        _count(key, visit_key, post.blog_id, post.pk, now)


def _write_click(key: int, visit_key: int, blog_id: int, post_id: int, now: datetime) -> None:
    if not _is_first(key, now):  # a double click, whose other half came first
        return
    for blog, post in zip(_locked_blog(blog_id), _locked_post(post_id), strict=False):  # locked in the usual order
        clicks, is_visit = post.clicks + 1, _is_first(visit_key, now)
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


def _is_first(key: int, now: datetime) -> bool:
    """One statement where `get_or_create` has four, each of which a reader waits for on a busy server."""
    with connection.cursor() as cursor:
        cursor.execute(REMEMBER, [key, connection.ops.adapt_datefield_value(now.date())])
        return cursor.rowcount == 1


_count = Deferred(_write_click)


def update_blog_spice() -> None:
    """A blog is as spicy as its most clicked post of the last 30 days."""
    recent = Post.objects.public().filter(clicks__gt=0, listed_at__gte=timezone.now() - timedelta(days=30))
    wanted = {blog_id: spice(most) for blog_id, most in recent.values_list("blog_id").annotate(Max("clicks"))}
    present = dict(Blog.objects.filter(spice__gt=1).values_list("pk", "spice"))
    for blog_id in wanted.keys() | present.keys():
        if wanted.get(blog_id) != present.get(blog_id):
            Blog.objects.filter(pk=blog_id).update(spice=wanted.get(blog_id, 1))
