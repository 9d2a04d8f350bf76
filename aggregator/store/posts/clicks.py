"""Counts clicks: one for each visitor, post and day. A visitor's first click of the day on a blog is also a visit."""

import math
import re
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import F, Max
from django.utils import timezone
from django.utils.crypto import salted_hmac

from aggregator.core.db.deferred import Deferred
from aggregator.core.hashing import hash64
from aggregator.core.local_time import day_of
from aggregator.models import Blog, Click, Post
from aggregator.store.totals import tallies

HALF_LIFE = timedelta(hours=12)
# A post's spice goes up by one at each of these numbers of clicks.
SPICE_STEPS = (1, 4, 16, 64)
MIN_SPICE = 1
# A blog is as spicy as its most clicked post of this period.
BLOG_SPICE_PERIOD = timedelta(days=30)

# CUBOT is a make of phone.
ROBOT = re.compile(
    r"(?<!cu)bot\b|bot[/_-]|crawl|spider|slurp|preview|fetch|monitor|scan|headless|externalhit|whatsapp/|mastodon/"
    r"|https?://|^(curl|wget|python|java/|go-http|libwww|node|axios|scrapy|blogwire)",
    re.IGNORECASE,
)
# The ORM cannot say which rows of a `bulk_create` were new.
INSERT_KEYS = (
    'INSERT INTO aggregator_click ("key", day) VALUES (%s, %s), (%s, %s) ON CONFLICT DO NOTHING RETURNING "key"'
)


def spice(clicks: int) -> int:
    """Returns how popular a post with this many clicks is, from 1 to 5."""
    steps_reached = [step for step in SPICE_STEPS if clicks >= step]
    return MIN_SPICE + len(steps_reached)


def heat(clicks: int, listed_at: datetime) -> float:
    """Returns the number by which trending posts are sorted.

    It orders posts as if their clicks halved in worth with every `HALF_LIFE` of the post's age. It does not depend on
    the present time, so it can be stored and indexed, and changes only with a click.
    """
    return math.log2(clicks) + listed_at.timestamp() / HALF_LIFE.total_seconds()


def click_target(post_id: int) -> Post | None:
    """Returns a public post with only the fields that say where a click on it leads."""
    posts = Post.objects.public().filter(pk=post_id)
    blog_columns = (f"blog__{column}" for column in ("url", *Blog.FEED_COLUMNS))
    return posts.select_related("blog").only("url", *blog_columns).first()


def count_click(post: Post, visitor: str, user_agent: str) -> None:
    """Counts a click, unless it is a robot's or the visitor has clicked this post today. It never waits for a lock."""
    if not user_agent or ROBOT.search(user_agent):
        return
    now = timezone.now()
    click_key = _daily_key(str(post.pk), visitor, now)
    visit_key = _daily_key(f"blog {post.blog_id}", visitor, now)
    if not Click.objects.filter(key=click_key).exists():
        _write_click_soon(click_key, visit_key, post.blog_id, post.pk, now)


def _daily_key(target: str, visitor: str, now: datetime) -> int:
    return hash64(salted_hmac("click", f"{day_of(now)} {target} {visitor}", algorithm="sha256").digest())


def _write_click(click_key: int, visit_key: int, blog_id: int, post_id: int, now: datetime) -> None:
    new_keys = _insert_keys(click_key, visit_key, now)
    if click_key not in new_keys:
        # This is a double click, and its other half came first.
        return
    # Every writer locks a blog before its posts, so that none can deadlock with another.
    blog = Blog.objects.select_for_update(no_key=True).filter(pk=blog_id).only("pk").first()
    columns = ("blog", "visible", "language", "categories", "listed_at", "clicks", "visits")
    post = Post.objects.select_for_update().filter(pk=post_id).only(*columns).first()
    if blog is None or post is None:
        return

    new_visits = 1 if visit_key in new_keys else 0
    post.clicks += 1
    post.visits += new_visits
    post.heat = heat(post.clicks, post.listed_at)
    post.save(update_fields=["clicks", "visits", "heat"])
    # A blog's counts are those of its visible posts. A hidden post brings its clicks along if it comes back into view.
    if post.visible:
        Blog.objects.filter(pk=blog_id).update(clicks=F("clicks") + 1, visits=F("visits") + new_visits)

    dimensions = [("blog", str(post.blog_id)), ("language", post.language or "und")]
    dimensions += [("category", slug) for slug in post.categories]
    tallies.add("clicks", now, also=dimensions)


_write_click_soon = Deferred(_write_click)


def _insert_keys(click_key: int, visit_key: int, now: datetime) -> set[int]:
    """Stores both keys, and returns those that were new. It is one statement, since a reader waits for each."""
    day = connection.ops.adapt_datefield_value(day_of(now))
    with connection.cursor() as cursor:
        cursor.execute(INSERT_KEYS, [click_key, day, visit_key, day])
        return {key for (key,) in cursor.fetchall()}


def update_blog_spice() -> None:
    """Gives each blog the spice of its most clicked recent post."""
    recent = Post.objects.public().filter(clicks__gt=0, listed_at__gte=timezone.now() - BLOG_SPICE_PERIOD)
    wanted = {blog_id: spice(clicks) for blog_id, clicks in recent.values_list("blog_id").annotate(Max("clicks"))}
    present = dict(Blog.objects.filter(spice__gt=MIN_SPICE).values_list("pk", "spice"))
    for blog_id in wanted.keys() | present.keys():
        if wanted.get(blog_id) != present.get(blog_id):
            Blog.objects.filter(pk=blog_id).update(spice=wanted.get(blog_id, MIN_SPICE))
