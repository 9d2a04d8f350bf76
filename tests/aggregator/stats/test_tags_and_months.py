import random
from collections import Counter
from datetime import timedelta

from django.utils import timezone

from aggregator.blogs import editing, removing
from aggregator.models import Post, Total
from aggregator.models.transitions import Event
from aggregator.operations import retention
from aggregator.posts import articles
from aggregator.stats import counting
from tests.support.sites import item

TEXTS = {"si": "අද උදේ අපි ගමට ගියා.", "en": "We took the early bus to the village, and walked up the hill."}


def test_tags_are_spelt_as_their_newest_public_post_has_them_and_months_lead_to_their_posts(blog, api, staff):
    blog.publish(
        item("Secret", date="2025-01-05", tags=["HILL COUNTRY", "Private"]),
        item("New", date="2024-12-31T23:59", tags=["Hill Country", "C++"]),
        item("Old", date="2024-12-01", tags=["hill-country"]),
        item("Undated"),
    )
    counting.keep_totals()
    staff.expect(200, "PATCH", f"posts/{blog.post('Secret').pk}/", {"hidden": True})
    assert api.everything("tags/?limit=1") == [
        {"name": "Hill Country", "key": "hill country", "post_count": 2},
        {"name": "C++", "key": "c++", "post_count": 1},
    ]
    (month,) = api.everything("archive/")
    assert month == {"month": "2024-12", "post_count": 2, "after": "2024-12-01", "before": "2025-01-01"}
    assert api.titles("after={after}&before={before}".format(**month)) == ["New", "Old"]
    assert api.graphql("{ tags(offset: 1) { name } archive { month postCount } }") == {
        "tags": [{"name": "C++"}],
        "archive": [{"month": "2024-12", "postCount": 2}],
    }


def test_counts_equal_a_recount_after_any_writes_however_far_behind_the_job_is(member, api):
    draw = random.Random(7)
    blogs = [member() for _ in range(4)]

    def publish(blog):
        numbers = draw.sample(range(8), 3)
        tags, text = (lambda: draw.sample("abcde", 2)), (lambda: draw.choice(list(TEXTS.values())))
        blog.publish(*(item(f"{blog.id} {n}", date=f"2024-0{1 + n % 3}-10", tags=tags(), text=text()) for n in numbers))

    def hide_or_restore(blog):
        if ids := list(blog.row.posts.order_by("pk").values_list("pk", flat=True)):
            articles.apply_to_post(draw.choice(ids), draw.choice([Event.HIDE, Event.RESTORE]))

    def pause_from_view(blog):
        editing.edit(blog.id, status="hidden" if blog.row.is_public else "active")

    for step in range(40):
        draw.choice([publish, publish, hide_or_restore, pause_from_view])(draw.choice(blogs))
        if step == 30:
            removing.remove(blogs.pop().id)
            retention.prune_hourly(timezone.now() + timedelta(days=31))
        if draw.random() < 0.4:
            counting.keep_totals()
        for query, which in [
            ("", {}),
            ("language=si", {"language": "si"}),
            ("language=si,en", {}),
            (f"blog={blogs[0].id}", {"blog": blogs[0].id}),
        ]:
            posts = Post.objects.public().filter(**which)
            tags = sorted(Counter(tag for post in posts for tag in post.tags).items(), key=lambda it: (-it[1], it[0]))
            assert [(it["key"], it["post_count"]) for it in api.get(f"tags/?limit=2&{query}")["results"]] == tags[:2]
            months = {it["month"]: it["post_count"] for it in api.get(f"archive/?{query}")["results"]}
            assert months == Counter(f"{post.listed_at:%Y-%m}" for post in posts)
    assert counting.TOTALS.seen() and Total.objects.exists() and not Total.objects.filter(count__lte=0).exists()


def test_tags_that_tie_come_once_each(blog, api):
    tags = ["a b", "a.c", "aa", "c", "c++", "ca", "ගම"]
    blog.publish(item("One", tags=tags))
    counting.keep_totals()
    assert [tag["key"] for tag in api.everything("tags/?limit=2")] == tags
