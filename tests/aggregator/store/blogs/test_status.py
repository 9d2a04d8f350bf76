"""Statuses and states change by one table of transitions, whoever asks."""

from itertools import product

import pytest

from aggregator.core.errors import Conflict
from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling.deletions import check_missing_posts
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Post
from aggregator.models.transitions import BLOG_TRANSITIONS, Event
from aggregator.store.blogs.editing import decide
from aggregator.store.posts.moderating import apply_to_posts
from tests.support.sites import Reply, ago, item, rss

OLD = item("Old")
SPAM = item("Spam", "https://pills.example/1")


@pytest.fixture
def blog_that_is(member, site):
    """Returns a function that brings a blog to a status as really happens. Each such blog has the post Old."""

    def make(status):
        if status == "pending":
            site.pages["/newcomer"] = rss(OLD)
            blog_id = submit(site.url + "/newcomer").blog_id
            poll_due()
            return blog_id
        blog = member().publish(OLD)
        if status == "held":
            blog.publish(SPAM, name="Pills")
        elif status == "gone":
            blog.answer(Reply(status=410))
        elif status != "active":
            decide(blog.id, {"paused": Event.PAUSE, "hidden": Event.HIDE}[status])
        assert blog.row.status == status
        return blog.id

    return make


def state_of(post):
    return Post.objects.get(pk=post.pk).state


def happen(event, post):
    apply_to_posts(Post.objects.filter(pk=post.pk), event)


@pytest.mark.parametrize("status", ["active", "pending", "held", "paused", "gone"])
def test_restore_returns_a_blog_to_what_it_was(blog_that_is, api, status):
    blog_id = blog_that_is(status)
    before = api.titles()
    decide(blog_id, Event.HIDE)
    assert api.titles() == []
    assert decide(blog_id, Event.RESTORE).status == status
    assert api.titles() == before


def test_a_held_blog_stays_held_through_a_pause_and_a_hiding(blog_that_is, api):
    blog_id = blog_that_is("held")
    events = (Event.PAUSE, Event.HIDE, Event.RESTORE, Event.RESUME)
    assert [decide(blog_id, event).status for event in events] == ["paused", "hidden", "paused", "held"]
    assert api.titles() == ["Old"]


def test_an_event_that_the_table_does_not_allow_changes_nothing(blog):
    for status, event in product(Blog.Status.values, BLOG_TRANSITIONS):
        if status not in BLOG_TRANSITIONS[event].sources:
            Blog.objects.update(status=status)
            with pytest.raises(Conflict, match=status):
                decide(blog.id, event)
            assert blog.row.status == status


@pytest.mark.parametrize(
    ("start", "asked", "ends", "titles"),
    [
        ("pending", ["active"], "active", ["Old"]),
        ("pending", ["paused"], 409, []),
        ("pending", ["hidden", "paused"], 409, []),
        ("pending", ["hidden", "active"], "active", ["Old"]),
        ("held", ["active"], "active", ["Spam", "Old"]),
        ("held", ["hidden", "active"], "held", ["Old"]),
        ("held", ["paused", "active"], "held", ["Old"]),
        ("held", ["hidden", "paused", "active"], "held", ["Old"]),
        ("held", ["hidden", "active", "active"], "active", ["Spam", "Old"]),
        ("paused", ["hidden", "active"], "active", ["Old"]),
        ("active", ["hidden", "paused"], "paused", ["Old"]),
        ("gone", ["paused", "active"], "active", ["Old"]),
        ("hidden", ["hidden"], "hidden", []),
    ],
)
def test_staff_name_a_status_and_publish_nothing_by_the_way(blog_that_is, staff, api, start, asked, ends, titles):
    blog_id = blog_that_is(start)
    *_, last = [staff.call("PATCH", f"blogs/{blog_id}/", {"status": status}) for status in asked]
    assert last.json()["status"] == ends
    assert api.titles() == titles


def test_restoring_a_held_post_leaves_it_held_until_its_blog_is_released(blog_that_is, api):
    blog_id = blog_that_is("held")
    spam = Post.objects.get(title="Spam")
    happen(Event.HIDE, spam)
    happen(Event.RESTORE, spam)
    assert state_of(spam) == "held"
    assert api.titles() == ["Old"]
    happen(Event.HIDE, spam)
    decide(blog_id, Event.RELEASE)
    assert api.titles() == ["Old"]
    happen(Event.RESTORE, spam)
    assert api.titles() == ["Spam", "Old"]


def test_restoring_does_not_bring_back_what_its_author_deleted(blog, site):
    regretted = item("Regretted", f"{site.url}/404", date=ago(hours=1))
    older = item("Older", date=ago(days=1))
    post = blog.publish(regretted, older).publish(older).post("Regretted")
    for _ in range(2):  # before it is known to be deleted, and after
        happen(Event.HIDE, post)
        happen(Event.RESTORE, post)
        check_missing_posts()
        assert state_of(post) == "deleted"
        assert blog.titles == ["Older"]
    happen(Event.HIDE, post)
    assert blog.publish(regretted, older).titles == ["Older"]
    happen(Event.RESTORE, post)
    assert blog.titles == ["Regretted", "Older"]
