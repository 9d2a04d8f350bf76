"""Whatever the posts' dates, paging in any order and in either direction gives each post once."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Label, Post
from aggregator.queries.listings import front_page
from aggregator.queries.listings.cursors import END, Cursor
from aggregator.queries.listings.filters import PostFilter, PostSort
from aggregator.queries.listings.posts import list_posts
from aggregator.rules.identity.placement import LISTED_LAST
from tests.support.sites import item

COUNT = 7
DATES = [LISTED_LAST + timedelta(days=days) for days in (-1800, -1400, 0, 18_000, 20_000)]
DATES += [LISTED_LAST - timedelta(microseconds=1), LISTED_LAST + timedelta(microseconds=1)]


def walk(asked, cursor, limit):
    """Returns the ids on every page from the cursor on, in the listing's order, and the last page that was read."""
    backwards = bool(cursor and cursor.backwards)
    ids = []
    for _ in range(COUNT + 1):
        page = list_posts(asked, cursor, limit, None, content=False)
        on_page = [post.pk for post in page.items]
        ids = on_page + ids if backwards else ids + on_page
        onward = page.previous if backwards else page.next
        if not onward:
            return ids, page
        cursor = Cursor.parse(str(onward))
    pytest.fail(f"The pages do not end: {ids}")


@pytest.mark.parametrize("sort", [sort for sort in PostSort if sort != PostSort.SAVED])  # That one needs a reader.
def test_paging_gives_each_post_once_in_both_directions(member, monkeypatch, sort):
    monkeypatch.setattr(front_page, "PLACES", 3)  # These few posts can then be a flood.
    monkeypatch.setattr(front_page, "MAX_PLACES_PER_BLOG", 1)
    items = [
        item(f"Post {n}", date=f"2020-03-0{n + 1}T08:00:00", tags=["tea"], text=f"Leaves {n}") for n in range(COUNT)
    ]
    busy = member().publish(*items[:5])
    member().publish(*items[5:])
    ids = sorted(Post.objects.values_list("pk", flat=True))
    narrowings = [{"q": "leaves"}] if sort == PostSort.RELEVANCE else [{}, {"q": "leaves"}, {"tag": "tea"}]

    @settings(max_examples=15)
    @given(
        dates=st.lists(st.sampled_from(DATES), min_size=COUNT, max_size=COUNT),
        ranked=st.sets(st.sampled_from(ids), max_size=3),
        narrowing=st.sampled_from(narrowings),
        limit=st.integers(1, 3),
    )
    def check(dates, ranked, narrowing, limit):
        for pk, date in zip(ids, dates, strict=True):
            score = int(pk in ranked)
            Post.objects.filter(pk=pk).update(listed_at=date, clicks=score, mentions=score)
            Label.objects.filter(post=pk).update(listed_at=date)
        asked = PostFilter.parse({"sort": sort.value, **narrowing})
        forwards, last_page = walk(asked, None, limit)
        assert sorted(forwards) == ids
        assert walk(asked, END, limit)[0] == forwards
        assert walk(asked, replace(last_page.cursors[-1], backwards=True), limit)[0] == forwards[:-1]

        if sort in (PostSort.LATEST, PostSort.OLDEST):  # One blog's posts are never shared out.
            own = Post.objects.filter(blog=busy.id).order_by("listed_at", "pk").values_list("pk", "listed_at")
            by_date = own[::-1] if sort == PostSort.LATEST else list(own)
            expected = [pk for pk, _ in sorted(by_date, key=lambda post: post[1] == LISTED_LAST)]
            assert walk(replace(asked, blog=(busy.id,)), None, limit)[0] == expected

    check()
