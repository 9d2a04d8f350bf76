"""Saving a blog's row costs no more than it must, and ends its owners' claims when it may have changed hands."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from aggregator.models import Blog, Ownership, Reader
from aggregator.store.blogs.saving import save_changes
from aggregator.store.changelog.recording import Recorder


def test_saving_the_values_that_a_blog_has_makes_no_query(blog, django_assert_num_queries):
    row = blog.row
    with django_assert_num_queries(0):
        save_changes(row, Recorder(), name=row.name, feed_url=row.feed_url, by_redirect=True)


def test_the_fields_that_follow_from_a_change_are_written_in_the_same_update(blog):
    row = blog.set(image_is_dead=True).row
    with CaptureQueriesContext(connection) as queries:
        save_changes(row, Recorder(), name="Tea", image_url="https://blog.example/tea.png")
    assert len([query for query in queries if query["sql"].startswith("UPDATE")]) == 1
    assert blog.row.sort_name == "tea"
    assert not blog.row.image_is_dead


@pytest.mark.parametrize(
    ("fields", "claim_stays"),
    [
        ({"name": "Tea"}, True),
        ({"status": Blog.Status.HELD}, False),
        ({"feed_url": "https://other.example/@ann/feed"}, False),
        ({"feed_url": "https://host.example/@bo/feed"}, True),
        ({"feed_url": "https://host.example/@bo/feed", "by_redirect": True}, False),
        ({"feed_url": "https://host.example/@ann/atom.xml", "by_redirect": True}, True),
    ],
)
def test_a_claim_ends_when_the_blog_may_have_changed_hands(blog, fields, claim_stays):
    row = blog.set(feed_url="https://host.example/@ann/feed").row
    reader = Reader.objects.create(seen_on=timezone.now().date())
    Ownership.objects.create(reader=reader, blog=row, proof="proof", verified_at=timezone.now())
    save_changes(row, Recorder(), **fields)
    assert Ownership.objects.exists() == claim_stays


@pytest.mark.parametrize(("image_url", "stays_dead"), [("", False), ("https://blog.example/tea.png", True)])
def test_a_new_sites_favicon_is_tried_though_the_old_one_was_dead(blog, image_url, stays_dead):
    row = blog.set(image_url=image_url, image_is_dead=True).row
    save_changes(row, Recorder(), url="https://elsewhere.example/")
    assert blog.row.image_is_dead == stays_dead
