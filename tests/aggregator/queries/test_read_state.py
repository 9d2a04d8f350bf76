"""Checks that every form of the rule for what is read gives the same answer in every case."""

from itertools import product

import pytest
from django.db.models import Exists, Q
from django.utils import timezone

from aggregator.models import Mark, Post, Reader
from aggregator.people.readers.mark_storage import load_marks
from aggregator.queries.read_state import is_read_by, is_read_by_default, posts_unread_by_default


@pytest.fixture(params=["no mark on the blog", "the blog marked unread", "half of it read", "all of it read"])
def marker(request, blog):
    """Returns a reader whose marks make, in each half of a blog, every mix of archived and of a post's own mark."""
    now = timezone.now()
    reader = Reader.objects.create(seen_on=now)
    post_ids = []
    for archived, own_mark in 2 * list(product([False, True], [None, False, True])):
        post = Post.objects.create(blog_id=blog.id, listed_at=now, updated_at=now, visible=True, archived=archived)
        post_ids.append(post.pk)
        if own_mark is not None:
            reader.marks.create(blog_id=blog.id, post=post, read=own_mark, number=post.pk)
    ends = {"the blog marked unread": 0, "half of it read": post_ids[6], "all of it read": post_ids[-1]}
    if request.param in ends:
        reader.marks.create(blog_id=blog.id, up_to_post=ends[request.param], read=ends[request.param] > 0, number=0)
    return reader


def ids(posts):
    return set(posts.values_list("pk", flat=True))


def test_a_query_and_marks_in_memory_agree_on_what_is_read(marker, blog):
    marks = load_marks(marker.marks.all())[blog.id]
    posts = Post.objects.filter(Q(archived=False) | Q(pk__in=marks.posts))
    assert ids(posts.filter(is_read_by(marker.pk))) == set(filter(marks.is_read, ids(posts)))


def test_what_is_read_by_default_is_what_is_read_once_the_marks_on_posts_are_gone(marker):
    read_by_default = ids(Post.objects.filter(is_read_by_default(marker.pk)))
    marker.marks.exclude(post=None).delete()
    assert ids(Post.objects.filter(is_read_by(marker.pk))) == read_by_default


def test_the_posts_beyond_a_blogs_mark_are_those_that_are_not_read_by_default(marker):
    unread_by_default = ids(Post.objects.filter(~is_read_by_default(marker.pk)))
    for blog_mark in marker.marks.filter(post=None):
        for post_id in ids(Post.objects.all()):
            is_beyond = Mark.objects.filter(Exists(posts_unread_by_default().filter(pk=post_id)), pk=blog_mark.pk)
            assert is_beyond.exists() == (post_id in unread_by_default)
