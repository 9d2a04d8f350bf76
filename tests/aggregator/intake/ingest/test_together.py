"""Polls that come to store their posts at the same moment."""

import pytest

from aggregator.feeds.topic_filters import TopicRules
from aggregator.intake.ingest import parts, together
from aggregator.intake.polling.loop import BULK, PROMPT, poll_due
from aggregator.models import Blog, Change, Post, QueueEntry
from aggregator.models.transitions import Event
from aggregator.store.blogs import removing
from aggregator.store.poll_queue.requesting import poll_now
from aggregator.store.posts import blog_work, moderating, visibility
from tests.support.sites import item, rss
from tests.support.totals import assert_totals_equal_a_recount

TEXT = "We took the early bus to the village, and walked up the hill before the rain came."


@pytest.fixture
def blogs(member):
    return [member() for _ in range(3)]


@pytest.fixture
def poll(blogs, monkeypatch):
    """Holds the first offers back until every blog has made one. Gives the blogs that each transaction stored."""
    store, store_group, groups = together.Together.store, together._store, []

    def once_all_have_offered(self):
        if groups or len(self._offers) == len(blogs):
            store(self)

    def run(*feeds, meanwhile=lambda: None, load=PROMPT):
        def noted(group):
            groups.append(set())
            meanwhile()
            groups[-1] = store_group(group)
            return groups[-1]

        monkeypatch.setattr(together.Together, "store", once_all_have_offered)
        monkeypatch.setattr(together, "_store", noted)
        for blog, items in zip(blogs, feeds, strict=True):
            blog.site.pages[blog.path] = rss(*items)
        poll_now(Blog.objects.all())
        poll_due(load=load)
        created = Change.objects.filter(type="post.created").values_list("object_id", flat=True)
        assert sorted(created) == sorted(Post.objects.public().values_list("pk", flat=True))
        assert_totals_equal_a_recount()
        return groups

    return run


def test_they_share_a_transaction_and_each_gets_its_own_posts_log_and_entry_ids(blogs, poll, api):
    assert poll(*([item(f"Post {n}", guid="1", tags=["tea"])] for n in range(3))) == [{blog.id for blog in blogs}]
    assert [blog.titles for blog in blogs] == [["Post 0"], ["Post 1"], ["Post 2"]]
    assert len({post["entry_id"] for post in api.everything("posts/")}) == 3
    for blog in blogs:
        (record,) = api.everything(f"blogs/{blog.id}/polls/")
        assert [entry["post"] for entry in record["entries"]] == [blog.posts[0].pk]
        assert blog.row.queue.lease == 0


@pytest.mark.parametrize("is_stored_already", [False, True])
def test_two_that_carry_one_article_are_stored_apart(blogs, member, poll, api, is_stored_already):
    shared = item("Shared", text=TEXT)
    if is_stored_already:
        earlier = member().publish(shared)
        earlier.set(status="paused")
    assert poll([shared], [item("Other" if is_stored_already else "Shared", text=TEXT)], [item("Third")]) == [set()]
    assert api.titles().count("Shared") == 1
    assert Post.objects.exclude(copy_of=None).count() == 1


def test_a_copy_of_what_was_hidden_in_a_blog_that_has_gone_is_not_shown(blogs, member, poll, api):
    gone = member().publish(item("Shared", text=TEXT))
    moderating.apply_to_posts(Post.objects.filter(blog=gone.id), Event.HIDE)
    removing.remove(gone.id)
    Change.objects.all().delete()
    assert poll([item("Shared", text=TEXT)], [item("Other")], [item("Third")]) == [set()]
    assert sorted(api.titles()) == ["Other", "Third"]


def test_one_that_fails_or_has_lost_its_lease_costs_the_others_nothing(blogs, poll, monkeypatch):
    def count_in(blog, *args):
        if blog.pk == blogs[0].id:
            raise ZeroDivisionError
        real(blog, *args)

    real = visibility.count_in
    monkeypatch.setattr(visibility, "count_in", count_in)
    poll(
        *([item(f"Post {n}")] for n in range(3)),
        meanwhile=lambda: QueueEntry.objects.filter(pk=blogs[1].id).reschedule(None),
    )
    assert [blog.titles for blog in blogs] == [[], [], ["Post 2"]]
    assert "fault is its own" in blogs[0].row.health.last_error


def test_a_site_filter_that_is_set_meanwhile_holds_for_them(blogs, poll):
    poll(
        [item("Tea")],
        [item("Spam")],
        [item("Rain")],
        meanwhile=lambda: blog_work.set_site_rules(TopicRules(exclude="Spam")),
    )
    assert [blog.titles for blog in blogs] == [["Tea"], [], ["Rain"]]


@pytest.mark.parametrize(("load", "shared_by"), [(PROMPT, 2), (BULK, 3)])
def test_a_worker_keeps_its_transactions_smaller_than_a_command_does(blogs, poll, monkeypatch, load, shared_by):
    monkeypatch.setattr(parts, "MOST_POSTS", 2)
    assert [len(group) for group in poll(*([item(f"Post {n}")] for n in range(3)), load=load)] == [shared_by]
    assert [len(blog.posts) for blog in blogs] == [1, 1, 1]
