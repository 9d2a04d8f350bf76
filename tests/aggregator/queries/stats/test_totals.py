import random
from collections import Counter
from datetime import datetime, timedelta
from statistics import fmean

import pytest
from django.utils import timezone

from aggregator.core.errors import Conflict
from aggregator.intake.polling import future_posts
from aggregator.models import Category, Post, Total
from aggregator.models.transitions import Event
from aggregator.operations import retention
from aggregator.store.blogs import editing, removing
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import blog_work, categories, moderating
from aggregator.store.posts.clicks import count_click
from aggregator.store.posts.saving import save_post
from tests.support.sites import ago, item
from tests.support.totals import assert_totals_equal_a_recount

TEXTS = ["අද උදේ අපි ගමට ගියා.", "We took the early bus to the village, and walked up the hill."]
AGES_IN_DAYS = [0.01, 0.3, 2, 2, 13, 40, 500]


class Writes:
    """Makes every kind of write that can change what a post counts towards."""

    def __init__(self, draw):
        self.draw = draw
        self.dates = [*(ago(days=age) for age in AGES_IN_DAYS), None]

    def publish(self, blog):
        draw = self.draw
        numbers = draw.sample(range(len(self.dates)), 4)
        owners = ["shared" if n == 3 else blog.id for n in numbers]  # One article has copies.
        blog.publish(
            *(
                item(
                    f"Post {n} of {owner}",
                    f"https://blog-{owner}.example/{n}",
                    date=self.dates[n],
                    tags=draw.sample(["a", "b", "C", "c", "d", "travel"], 2),
                    text=TEXTS[0] if n == 3 else draw.choice(TEXTS),
                )
                for n, owner in zip(numbers, owners, strict=True)
            )
        )

    def on_a_post(self, blog, write):
        if posts := list(blog.row.posts.order_by("pk")):
            try:
                write(self.draw.choice(posts))
            except Conflict:  # The post is erased, or hidden with its original.
                assert blog.row.posts.not_public().exists()

    def moderate(self, blog):
        event = self.draw.choice([Event.HIDE, Event.RESTORE, Event.RESTORE, Event.ERASE])
        self.on_a_post(blog, lambda post: moderating.apply_to_post(post.pk, event))

    def correct(self, blog):
        self.on_a_post(blog, lambda post: categories.correct(post.pk, self.draw.choice([[], ["travel"], None])))

    def click(self, blog):
        for visitor in self.draw.sample("uvwxyz", 3):
            self.on_a_post(blog, lambda post, visitor=visitor: count_click(post, visitor, "Firefox"))

    def hide_or_restore(self, blog):
        editing.edit(blog.id, status="hidden" if blog.row.is_public and self.draw.random() < 0.5 else "active")

    def change_rules(self, blog):
        editing.edit(blog.id, exclude=self.draw.choice(["", "bus"]), categories=self.draw.choice([[], ["travel"]]))
        blog_work.finish()

    def correct_the_clock(self, blog):
        future_posts._pull_back(blog.id, timezone.now() - timedelta(days=3))


@pytest.mark.parametrize(("seed", "zones"), [(1, ["UTC", "Asia/Kathmandu"]), (2, ["America/Santiago", "Asia/Colombo"])])
def test_totals_equal_a_recount_after_any_writes(member, reader, travel, settings, move_to_zone, seed, zones):
    zone = move_to_zone(zones[0])
    draw = random.Random(seed)
    blogs = [member() for _ in range(4)]
    writes = Writes(draw)
    muted = blogs[1].id
    seen = set()
    reader.expect(204, "PUT", f"me/muted/{muted}/")
    kinds = [writes.moderate, writes.correct, writes.click, writes.hide_or_restore, writes.change_rules]
    for step in range(60):
        draw.choice([writes.publish] * 3 + kinds)(draw.choice(blogs))
        if step == 25:
            zone = move_to_zone(zones[1])
        if step == 40:
            removing.remove(blogs.pop().id)
            writes.correct_the_clock(blogs[0])
        if step == 50:
            settings.KEEP_POSTS_DAYS = 100
            retention.prune_hourly(timezone.now())
        assert_totals_equal_a_recount()
        seen.update(Total.objects.values_list("kind", flat=True))
        if step % 10 == 9:
            assert_answers_match_the_posts(reader, blogs[0].id, muted, zone)
    assert seen == set(Total.Kind.values)


def assert_answers_match_the_posts(reader, one_blog, muted, zone):
    public = list(Post.objects.public())
    shown = [post for post in public if post.blog_id != muted]

    def counts(path, key):
        return {row[key]: row["post_count"] for row in reader.get(path)["results"] if row["post_count"]}

    assert counts("languages/", "code") == Counter(post.language for post in shown if post.language)
    assert counts("categories/", "slug") == Counter(slug for post in shown for slug in post.categories)
    for query, posts in [
        ("", shown),
        ("language=si", [post for post in shown if post.language == "si"]),
        ("language=si,en", shown),
        (f"blog={one_blog},{muted}", [post for post in shown if post.blog_id == one_blog]),
    ]:
        tags = Counter(tag for post in posts for tag in {tag.lower() for tag in post.tags})
        assert (
            list(counts(f"tags/?limit=2&{query}", "key").items())
            == sorted(tags.items(), key=lambda pair: (-pair[1], pair[0]))[:2]
        )
        months = Counter(f"{post.listed_at.astimezone(zone):%Y-%m}" for post in posts if post.listed_at.year > 1970)
        assert counts(f"archive/?{query}", "month") == months

    def local(moment):
        return moment.astimezone(zone).isoformat()

    def points(query, length):
        series = reader.get(f"stats/timeseries/?{query}")["series"]
        values = {}
        for line in series:
            for point in line["points"]:
                if point["value"]:
                    values[line["key"], local(datetime.fromisoformat(point["at"]))[:length]] = point["value"]
        return values

    for query, length, days, names in [
        ("days=60", 10, 60, lambda post: ["all"]),
        ("days=60&by=blog", 10, 60, lambda post: [str(post.blog_id)]),
        ("days=60&by=category", 10, 60, lambda post: post.categories),
        (f"days=60&by=language&blog={one_blog}", 10, 60, lambda post: [post.language] * (post.blog_id == one_blog)),
        ("days=14&by=language&interval=hour", 13, 14, lambda post: [post.language]),
    ]:
        recent = [post for post in public if post.listed_at > timezone.now() - timedelta(days=days)]
        assert points(query, length) == Counter(
            (name, local(post.listed_at)[:length]) for post in recent for name in names(post)
        )
    delays = {}
    for post in (post for post in public if post.delay):
        delays.setdefault(("all", local(post.listed_at)[:10]), []).append(post.delay)
    assert points("metric=freshness", 10) == {day: round(fmean(some)) for day, some in delays.items()}

    visits = Counter()
    for post in (post for post in shown if post.clicks):
        visits[post.blog_id] += post.visits
    popular = [blog["id"] for blog in reader.get("blogs/?sort=popular")["results"]][: len(visits)]
    assert popular == sorted(visits, key=lambda blog_id: (-visits[blog_id], -blog_id))
    stats = reader.get("stats/")
    assert stats["posts"] == len(public)
    assert stats["clicks"] == sum(post.clicks for post in public)


def test_a_readers_largest_tag_may_lie_far_below_those_of_a_muted_blog(member, reader):
    loud = member().publish(*(item(f"Loud {n}", tags=list("abcdefghij")) for n in range(2)))
    member().publish(item("Quiet", tags=["z"]))
    reader.expect(204, "PUT", f"me/muted/{loud.id}/")
    assert [tag["key"] for tag in reader.get("tags/?limit=1")["results"]] == ["z"]


def test_posts_move_between_totals_when_the_rules_of_a_category_change(blog, api, travel, monkeypatch):
    monkeypatch.setattr(categories, "REBUILD_DELAY_SECONDS", 0)
    blog.publish(item("One", tags=["trains"]))
    Category.objects.filter(pk=travel.pk).update(rules="trains")
    categories.rules_changed()
    categories.rebuild()
    assert [row["slug"] for row in api.get("categories/")["results"] if row["post_count"]] == ["travel"]
    assert_totals_equal_a_recount()


def test_hours_and_days_that_no_graph_can_show_are_dropped(blog):
    blog.publish(item("One", date=ago(days=1)))
    for days, left in [(20, {"posts", "month", "day"}), (400, {"posts", "month"})]:
        retention.prune_hourly(timezone.now() + timedelta(days=days))
        assert set(Total.objects.values_list("kind", flat=True)) == left


def test_totals_are_saved_even_where_no_change_is_logged(blog):
    post = blog.publish(item("Tea")).post("Tea")
    with recording() as log:
        save_post(post, log, delay=7)
    assert_totals_equal_a_recount()
