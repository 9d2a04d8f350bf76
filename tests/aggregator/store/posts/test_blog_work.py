"""Work on a whole blog takes effect at once, and is then done a batch at a time."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from aggregator.feeds.topic_filters import TopicRules
from aggregator.intake.joining.adding import add_by_address
from aggregator.models import Blog, Change, Post
from aggregator.store.blogs import editing, removing
from aggregator.store.posts import batches, blog_work, sqlite_batches
from tests.support.sites import ago, item
from tests.support.totals import assert_totals_equal_a_recount

TITLES = [f"Post {n}" for n in range(9)]


@pytest.fixture
def large(member, monkeypatch):
    """Returns a blog with five batches of posts. Whoever changes it waits for only the first."""
    monkeypatch.setattr(batches, "MAX_POSTS_PER_TRANSACTION", 2)
    monkeypatch.setattr(blog_work, "MAX_WAIT_SECONDS", 0)
    return member().publish(*(item(title, date=ago(days=n + 1), tags=["Tea"]) for n, title in enumerate(TITLES)))


def replayed():
    """Returns the ids of the posts that a follower of the change log holds."""
    held = {}
    for kind, object_id, blog_id in Change.objects.order_by("pk").values_list("type", "object_id", "blog_id"):
        if kind == "post.created":
            held[object_id] = blog_id
        elif kind == "post.removed":
            held.pop(object_id, None)
        elif kind == "blog.removed":
            held = {post_id: owner for post_id, owner in held.items() if owner != blog_id}
    return set(held)


@pytest.mark.parametrize("leave", [lambda blog_id: editing.edit(blog_id, status="hidden"), removing.remove])
def test_readers_lose_a_blog_before_the_work_is_done(large, api, leave):
    oldest = large.posts[-1]
    leave(large.id)
    assert Post.objects.filter(visible=True).count() == 7
    for path in ("posts/", "posts/?sort=oldest", "posts/?q=post", "tags/", f"tags/?blog={large.id}", "archive/"):
        assert api.everything(path) == [], path
    assert api.get("stats/")["posts"] == 0
    api.get(f"posts/{oldest.pk}/", 404)
    assert_totals_equal_a_recount()
    blog_work.finish()
    assert replayed() == set()
    assert_totals_equal_a_recount()


def test_a_blog_that_is_restored_in_the_middle_of_being_hidden_comes_back_whole(large, api):
    for status in ("hidden", "active"):
        editing.edit(large.id, status=status)
    large.publish(item("Meanwhile"))
    blog_work.finish()
    assert api.titles() == ["Meanwhile", *TITLES]
    assert replayed() == {post.pk for post in large.posts}
    assert large.row.post_count == 10


def test_a_blog_that_is_being_removed_is_gone_for_staff_and_can_be_added_again(large, staff):
    removing.remove(large.id)
    staff.get(f"blogs/{large.id}/", 404)
    staff.expect(404, "PATCH", f"blogs/{large.id}/", {"status": "active"})
    again, _ = add_by_address(large.url)
    blog_work.finish()
    assert list(Blog.objects.all()) == [again]
    assert Post.objects.count() == 0


def test_a_new_name_shows_at_once_and_reaches_search_and_the_log(large, api):
    editing.edit(large.id, name="Veranda")
    assert {post["blog"]["name"] for post in api.everything("posts/")} == {"Veranda"}
    blog_work.finish()
    assert api.titles("q=veranda") == TITLES
    assert Change.objects.filter(type="post.updated").count() == 9


def test_a_blogs_filter_holds_for_every_post_when_the_edit_returns(large, api):
    editing.edit(large.id, exclude="Post [08]")
    assert api.titles() == TITLES[1:8]


def test_a_site_filter_that_changes_half_way_starts_again(large, api):
    blog_work.set_site_rules(TopicRules(exclude="Post"))
    blog_work._step(large.row.work.get())
    blog_work.set_site_rules(TopicRules(exclude="Post 8"))
    blog_work.finish()
    assert api.titles() == TITLES[:8]


@pytest.mark.parametrize("change", [{"status": "hidden"}, {"name": "New"}, {"exclude": "Post"}])
def test_no_statement_reads_or_writes_all_of_a_blogs_posts(large, change):
    with CaptureQueriesContext(connection) as queries:
        editing.edit(large.id, **change)
        blog_work.finish()
    of_the_blog = [query["sql"] for query in queries if f'"aggregator_post"."blog_id" = {large.id}' in query["sql"]]
    assert of_the_blog
    assert [sql for sql in of_the_blog if " LIMIT " not in sql] == []


@pytest.mark.embedded  # only SQLite's search index is merged by hand
def test_search_is_whole_after_the_index_is_merged_and_built_afresh(transactional_db, large, member, api, monkeypatch):
    monkeypatch.setattr(sqlite_batches, "REBUILD_ABOVE_PAGES", 0)
    member().publish(item("Post apart"))
    removing.remove(large.id)
    blog_work.finish()
    assert api.titles("q=post") == ["Post apart"]
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO aggregator_search (aggregator_search, rank) VALUES ('integrity-check', 1)")
        assert cursor.execute("SELECT v FROM aggregator_search_config WHERE k = 'automerge'").fetchone() == (4,)
