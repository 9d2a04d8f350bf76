"""What one blog may store in a day."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from aggregator.intake.ingest import comparing, quota
from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Post
from aggregator.operations.moderation import decisions
from aggregator.store.blogs import editing
from tests.support.commands import command
from tests.support.sites import ago, item, rss

LONG = [item(f"Long {n}", date=ago(days=10 + n), text="word " * 2000) for n in range(5)]


@pytest.fixture(autouse=True)
def room_for_two(monkeypatch):
    monkeypatch.setattr(quota, "DAILY_BYTES", 50_000)


@pytest.fixture
def over(blog):
    return blog.publish(item("First")).publish(*LONG)


def test_posts_past_the_quota_wait_and_admin_is_told(over):
    assert sorted(over.poll().titles) == ["First", "Long 3", "Long 4"]
    assert over.row.health.last_error == quota.OVER_QUOTA
    assert over.row.health.problem_code == "incomplete"
    assert [(group.kind, group.count) for group in decisions.waiting(5)] == [("quota", 1)]


def test_they_come_in_on_the_following_days(over):
    for _ in range(2):
        over.set(stored_on=timezone.now().date() - timedelta(days=1)).poll()
    assert len(over.titles) == 6
    assert (over.row.health.last_error, decisions.waiting(5)) == ("", [])


def test_staff_can_allow_more(over, admin_client):
    admin_client.post(f"/admin/aggregator/blog/{over.id}/do/renew_quota/")
    poll_due()
    assert len(over.titles) == 5


def test_another_blog_does_not_pay_and_a_first_import_is_free(over, member):
    assert len(member().publish(*LONG).titles) == 5


def test_an_edit_costs_what_it_adds(blog):
    blog.publish(*LONG)
    for word in ("ward", "wood", "word"):
        blog.publish(*(post.replace("word", word) for post in LONG))
    assert blog.row.health.stored_bytes < 1000
    blog.publish(*(post.replace("word", "word and word") for post in LONG))
    assert sum("and" in post.excerpt for post in blog.posts) == 1
    blog.set(stored_bytes=0).poll()
    assert sum("and" in post.excerpt for post in blog.posts) == 2


def test_moving_to_and_fro_buys_no_further_first_import(blog, site):
    site.pages["/other"] = rss(*LONG, name="Other")
    editing.edit(blog.id, feed_url=f"{site.url}/other")
    assert len(blog.poll().titles) == 2


def test_an_approved_blogs_back_posts_are_told_from_its_news(db, site, api):
    site.pages["/new"] = rss(item("Earlier", date=ago(days=1)))
    blog_id, since = submit(f"{site.url}/new").blog_id, api.get("changes/")["cursor"]
    poll_due()
    editing.edit(blog_id, status="active")
    poll_due()
    site.pages["/new"] = rss(item("News"))
    editing.edit(blog_id, status="paused")
    editing.edit(blog_id, status="active")
    poll_due()
    created = [
        change["data"] for change in api.get(f"changes/?since={since}")["results"] if change["type"] == "post.created"
    ]
    assert {post["title"]: post["backlog"] for post in created} == {"Earlier": True, "News": False}


@pytest.mark.parametrize("shared", ["title", "url"])
def test_more_posts_under_one_name_than_are_compared_at_once_are_not_doubled(blog, tmp_path, monkeypatch, shared):
    monkeypatch.setattr(comparing, "MAX_CANDIDATES", 120)
    posts = [
        {"feed_url": blog.url, "title": f"Day {n}", "url": f"https://a.example/{n}", shared: "https://a.example/today"}
        | {"published_at": ago(days=n).isoformat()}
        for n in range(300)
    ]
    (tmp_path / "archive").write_text("\n".join(map(json.dumps, posts)))
    for _ in range(2):
        command("load", tmp_path / "archive")
    assert Post.objects.count() == 300
