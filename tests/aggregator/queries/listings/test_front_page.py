from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Blog, Post
from aggregator.queries.listings.cursors import Cursor, Frozen, KeysetPosition, ListPosition
from aggregator.queries.listings.filters import PostFilter
from aggregator.queries.listings.posts import list_posts
from aggregator.store.posts.clicks import count_click
from tests.support.blogs import bare_blogs
from tests.support.sites import ago, item

ALIKE = {"tags": ["tea"], "text": "The leaves are picked by hand every morning on the hills."}


def floods(count, age=lambda n: ago(minutes=n)):
    return [item(f"Flood {n}", date=age(n), **ALIKE) for n in range(count)]


def flooded(titles):
    return sum(title.startswith("Flood") for title in titles[:20])


@pytest.fixture
def others(member):
    for blog in range(5):
        member().publish(*(item(f"Other {blog} {n}", date=ago(days=9 + n, hours=blog), **ALIKE) for n in range(4)))


@pytest.mark.parametrize(
    "polls",
    [
        [floods(20)],
        [floods(40, lambda n: ago(minutes=31 + n))],
        [floods(30, lambda n: ago(hours=6 * n))],
        [[], floods(30, lambda n: ago(days=-n))],
        [[], floods(30, lambda n: None)],
        [floods(3 * n) for n in range(6)],
    ],
    ids=["a new member", "just too old for the top", "over days", "in the future", "undated", "many polls"],
)
def test_one_blog_takes_five_of_the_first_twenty_places_and_the_rest_stay_near(others, blog, api, polls):
    for items in polls:
        blog.publish(*items)
    titles = api.titles()
    assert flooded(titles) == 5
    assert len(titles) == 20 + len(polls[-1])
    assert len(set(titles)) == len(titles)
    assert [title for title in titles if "Flood" in title] == blog.titles
    assert api.titles(f"blog={blog.id}") == blog.titles
    assert titles[20] == blog.titles[5]


@pytest.mark.parametrize("query", ["language=en", "tag=tea", "q=leaves", "sort=popular", "sort=trending&limit=3"])
def test_it_holds_under_every_filter_and_sort_and_in_feeds_and_graphql(others, blog, api, query):
    for post in blog.publish(*floods(30)).posts[:9]:
        count_click(post, "a visitor", "Firefox")
    titles = api.titles(query)
    assert flooded(titles) == 5
    assert len(titles) == 50
    assert len(set(titles)) == 50
    assert [entry["title"] for entry in api.get(f"posts.json?{query}")["items"]] in (titles[:20], titles[:3])
    edges = api.graphql("{ posts { edges { node { title } } } }")["posts"]["edges"]
    assert flooded([edge["node"]["title"] for edge in edges]) == 5


def test_what_came_on_different_days_is_no_flood(others, blog, api):
    blog.publish(*floods(8, lambda n: ago(days=n)))
    blog.row.posts.update(found_at=F("listed_at"))
    assert flooded(api.titles()) == 8


def test_floods_share_the_places_that_no_other_blog_can_fill(member, api):
    first = member().publish(*floods(30))
    second = member()
    second.publish(*(item(f"Other {n}", date=ago(days=n + 1)) for n in range(30)))
    assert api.titles()[:20] == first.titles[:10] + second.titles[:10]


def test_a_cursor_does_not_expire_and_previous_finds_what_has_come_since(others, blog, member, api, monkeypatch):
    blog.publish(*floods(30, lambda n: ago(minutes=n + 1)))
    before = api.titles()
    first = api.get("posts/?limit=8")
    member().publish(item("Newer", date=ago()))
    monkeypatch.setattr("time.time", lambda: ago(days=-1).timestamp())
    assert [post["title"] for post in first["results"] + api.everything(first["next"])] == before
    back = api.get(api.get(first["next"])["previous"])
    assert back["results"] == first["results"]
    assert [post["title"] for post in api.get(back["previous"])["results"]] == ["Newer"]


def test_undated_posts_of_a_first_import_go_last_in_their_feeds_order(others, blog, api, settings):
    settings.KEEP_POSTS_DAYS = 30
    blog.publish(item("About"), item("Search"))
    assert api.titles()[-2:] == ["About", "Search"]
    assert blog.row.last_post_at is None
    assert api.get(f"posts.json?blog={blog.id}")["items"][0]["date_published"].startswith(str(ago().year))
    assert blog.publish(item("News"), item("About"), item("Search"))
    assert api.titles()[0] == "News"


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([0, 0, 0, 0, 1, 1, 2, 3, 4, 5]), st.integers(0, 3)), min_size=18, max_size=70),
    st.integers(1, 25),
)
def test_paging_yields_each_post_once_both_ways_and_no_blog_floods(db, drawn, limit):
    Blog.objects.all().delete()
    blogs = bare_blogs(Blog() for _ in range(6))
    now = ago()
    Post.objects.bulk_create(
        Post(blog=blogs[blog], listed_at=now - timedelta(hours=age), found_at=now, updated_at=now)
        for blog, age in drawn
    )

    def walk(cursor, way):
        page = list_posts(PostFilter(), cursor, limit, None, content=False)
        onwards = getattr(page, way)
        return [page, *(walk(onwards, way) if onwards else [])]

    pages = walk(None, "next")
    posts = [post for page in pages for post in page.items]
    assert len(posts) == len(drawn)
    assert len(set(posts)) == len(drawn)
    backwards = walk(replace(pages[-1].cursors[-1], backwards=True), "previous")
    assert [post for page in reversed(backwards) for post in page.items] == posts[:-1]
    could_fill = sum(min(count, 5) for count in Counter(post.blog_id for post in posts).values()) >= 20
    if could_fill:
        assert max(Counter(post.blog_id for post in posts[:20]).values()) <= 5


@pytest.mark.parametrize("position_type", [KeysetPosition, ListPosition])
def test_a_made_up_front_page_in_a_cursor_harms_nothing(blog, api, position_type):
    blog.publish(*floods(2))
    frozen = Frozen(front_page=(2**62, -1, blog.id), front_page_key=2**62)
    for path, sort, key in (("blogs", "blog name", ""), ("posts", "latest", 2**50)):
        made_up = Cursor(sort, position_type(key, 1), frozen)
        assert api.call("GET", f"{path}/?cursor={made_up}").status_code in (200, 400)
