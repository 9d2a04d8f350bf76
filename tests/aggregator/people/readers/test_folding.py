import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Mark, Post, Reader
from aggregator.people.readers import mark_folding
from tests.support.sites import ago


@pytest.fixture
def ids(blog):
    """Returns the ids of twenty posts, whose titles are their places in the list."""
    now = ago()
    Post.objects.bulk_create(Post(blog_id=blog.id, title=n, listed_at=now, updated_at=now) for n in range(20))
    blog.set(post_count=20)
    return list(Post.objects.order_by("pk").values_list("pk", flat=True))


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(mark_folding, "MARKS_BETWEEN_FOLDS", 3)
    monkeypatch.setattr(mark_folding, "LATEST_KEPT", 1)


def titles(places):
    return set(map(str, places))


def test_reading_every_post_one_by_one_takes_few_marks(reader, ids, read_by):
    for post_id in ids:
        reader.post("me/read/", {"posts": [post_id]}, 204)
        assert Mark.objects.count() <= 6
    assert read_by(reader) == titles(range(20))


def test_past_the_limit_the_oldest_skipped_posts_count_as_read_but_not_one_kept_unread(
    reader, ids, read_by, monkeypatch
):
    monkeypatch.setattr(mark_folding, "MAX_EXCEPTIONS", 3)
    reader.post("me/unread/", {"posts": [ids[2]]}, 204)
    reader.post("me/read/", {"posts": ids[1::3]}, 204)
    mark_folding.fold_if_due(Reader.objects.get())
    assert read_by(reader) == titles([0, 1, *range(3, 11), 13, 16, 19])


PLACES = st.sets(st.integers(0, 19), max_size=12)


@pytest.mark.parametrize("posts_read", [20, 19], ids=["a blog that is read", "one that is too large"])
@settings(max_examples=12)
@given(st.lists(st.tuples(st.booleans(), PLACES, PLACES), min_size=2, max_size=6), PLACES)
def test_folding_leaves_every_post_as_it_was_on_every_device(
    reader, ids, read_by, copy_on, monkeypatch, posts_read, steps, archived
):
    monkeypatch.setattr(mark_folding, "MAX_POSTS_READ", posts_read)
    with transaction.atomic():
        Post.objects.filter(title__in=titles(archived)).update(archived=True)
        expected = titles(archived)
        copy = copy_on(reader)
        for read, places, out_of_view in steps:
            Post.objects.filter(title__in=titles(out_of_view)).update(visible=False)
            reader.post("me/read/" if read else "me/unread/", {"posts": [ids[place] for place in places]}, 204)
            reached = titles(places - out_of_view)
            expected = expected | reached if read else expected - reached
            Post.objects.update(visible=True)
            assert copy.read() == expected
        assert read_by(reader) == expected
        transaction.set_rollback(True)
