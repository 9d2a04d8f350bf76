import time
from urllib.parse import parse_qs, urlsplit

import pytest

from aggregator.models import Post, Ranking
from aggregator.models.transitions import Event
from aggregator.queries.listings import posts
from aggregator.queries.listings.cursors import Cursor, KeysetPosition, ListPosition
from aggregator.store.posts import moderating
from aggregator.store.posts.clicks import count_click
from tests.support.sites import ago, item


def click(post, times):
    for number in range(times):
        count_click(post, f"visitor {post.clicks + number}", "Firefox")
    post.clicks += times


def titles(page):
    return [post["title"] for post in page["results"]]


@pytest.fixture
def ten(blog):
    """The blog has posts 0 to 9, from the newest. Post 7 is the most clicked, then 3, then 5."""
    blog.publish(
        *(item(str(n), date=ago(hours=n + 1), tags=["tea"] + ["rain"] * (n % 2), text="Leaves") for n in range(10))
    )
    for title, times in (("7", 3), ("3", 2), ("5", 1)):
        click(blog.post(title), times)
    return blog


@pytest.mark.parametrize("query", ["", "tag=tea", "q=leaves", "sort=popular"])
def test_posts_with_one_date_are_paged_once_each_whatever_is_added(member, api, query):
    same = {"date": "2020-03-02T08:00:00", "tags": ["tea"], "text": "Leaves"}
    member().publish(*(item(f"Post {n}", **same) for n in range(45)))
    first = api.get(f"posts/?limit=7&{query}")
    member().publish(item("Newer", date=ago(), tags=["tea"], text="Leaves"))
    assert titles(first) + [post["title"] for post in api.everything(first["next"])] == [f"Post {n}" for n in range(45)]


@pytest.mark.parametrize("limit", [1, 2, 3, 4])
@pytest.mark.parametrize(
    "query", ["", "tag=tea", "tag=tea,rain", "q=leaves", "sort=popular&tag=tea", "sort=trending&q=leaves"]
)
def test_previous_retraces_next(ten, api, query, limit):
    pages = [api.get(f"posts/?limit={limit}&{query}")]
    while pages[-1]["next"]:
        pages.append(api.get(pages[-1]["next"]))
    page = pages[-1]
    for earlier in reversed(pages[:-1]):
        page = api.get(page["previous"])
        assert titles(page) == titles(earlier)
    assert page["previous"] is None
    assert sum(map(len, map(titles, pages))) == 10


def test_unclicked_posts_follow_the_ranked_ones_newest_first(ten, api):
    assert api.titles("sort=popular&limit=4") == list("7350124689")


def test_a_ranked_list_stays_whole_while_ranks_move_and_posts_go(ten, api):
    first = api.get("posts/?sort=popular&limit=2")
    click(ten.post("9"), 9)
    click(ten.post("5"), 9)
    moderating.apply_to_posts(Post.objects.filter(title="0"), Event.HIDE)
    assert titles(first) + [post["title"] for post in api.everything(first["next"])] == list("735124689")
    assert api.titles("sort=popular")[:3] == list("597")


def test_clicked_posts_beyond_the_ranking_still_show_once(ten, api, monkeypatch):
    monkeypatch.setattr(posts, "MAX_RANKED_POSTS", 2)
    assert api.titles("sort=popular&limit=3") == list("7301245689")


def test_a_ranking_expires_after_half_an_hour(ten, api, monkeypatch):
    following = api.get("posts/?sort=popular&limit=2")["next"]
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 29 * 60)
    assert titles(api.get(following)) == ["5", "0"]
    monkeypatch.setattr(time, "time", lambda: now + 33 * 60)
    assert "30 minutes" in api.get(following, 410)["detail"]


def test_equal_rankings_are_stored_once(ten, api):
    for limit in range(1, 6):
        api.get(f"posts/?sort=popular&limit={limit}")
    assert Ranking.objects.count() == 1


def test_trending_weighs_clicks_against_age(blog, api):
    blog.publish(
        item("Fresh", date=ago(hours=1)), item("Yesterday", date=ago(hours=26)), item("Ancient", date=ago(days=20))
    )
    for title, times in (("Fresh", 2), ("Yesterday", 5), ("Ancient", 9)):
        click(blog.post(title), times)
    assert api.titles("sort=trending") == ["Fresh", "Yesterday", "Ancient"]
    assert api.titles("sort=popular") == ["Ancient", "Yesterday", "Fresh"]
    assert api.titles("sort=popular&window=week") == ["Yesterday", "Fresh"]
    assert api.titles("sort=popular&window=day") == ["Fresh"]


def test_blogs_page_by_name_activity_and_clicks(member, api):
    member(name="Élan").publish(item("Old", date=ago(days=300)))
    member(name="zebra").publish(*(item(f"Busy {n}", date=ago(hours=5 * n + 1)) for n in range(9)))
    click(member(name="Apple").publish(item("Liked", date=ago(days=10))).post("Liked"), 1)
    names = {
        sort: [blog["name"] for blog in api.everything(f"blogs/?limit=1&sort={sort}")]
        for sort in ("name", "activity", "popular")
    }
    assert names == {
        "name": ["Apple", "Élan", "zebra"],
        "activity": ["zebra", "Apple", "Élan"],
        "popular": ["Apple", "zebra", "Élan"],
    }


@pytest.mark.parametrize(
    "cursor",
    [
        "nonsense",
        "é",
        "W10",
        Cursor("popular", KeysetPosition(0, 1)),
        Cursor("latest", KeysetPosition("text", 1)),
        Cursor("latest", KeysetPosition(2**62, 1)),
        Cursor("latest", KeysetPosition(0, 2**63)),
        Cursor("latest", ListPosition("text", 1)),
    ],
)
def test_a_bad_cursor_gets_a_400_that_names_it(api, cursor):
    assert api.get(f"posts/?cursor={cursor}", 400)["parameter"] == "cursor"


def test_next_carries_only_the_parameters_that_we_know(ten, api):
    following = api.get("posts/?limit=1&tag=TEA&utm_source=mail")["next"]
    assert set(parse_qs(urlsplit(following).query)) == {"limit", "tag", "cursor"}


def test_pages_with_content_end_early_rather_than_grow_without_bound(ten, api, monkeypatch):
    monkeypatch.setattr(posts, "MAX_PAGE_CHARACTERS", 3 * len("<p>Leaves</p>"))
    second = api.get(api.get("posts/?include=content")["next"])
    assert titles(second) == list("345")
    assert titles(api.get(second["previous"])) == list("012")
    assert api.titles("include=content") == list("0123456789")
    changes = api.get(f"changes/?since={api.get('changes/')['cursor'].partition('-')[0]}-0")
    assert changes["more"]
    assert [change["data"]["content_html"] for change in changes["results"][2:]] == ["<p>Leaves</p>"] * 3


def test_posts_from_before_1970_are_dated_posts_like_any(blog, api):
    years = ["1965", "1966", "2020", "2024"]
    blog.publish(*(item(year, date=f"{year}-03-02T08:00:00") for year in years), item("Undated"))
    assert api.titles("sort=oldest") == [*years, "Undated"]
    assert api.titles() == [*reversed(years), "Undated"]
    assert api.titles("before=2000-01-01") == ["1966", "1965"]
    assert api.titles("after=1966-01-01") == ["2024", "2020", "1966"]


def test_ranked_only_leaves_out_the_posts_that_follow_the_ranking(ten, api):
    assert api.titles("sort=popular&ranked_only=true&limit=2") == list("735")
    assert api.titles("sort=discussed&ranked_only=true") == []


def test_ranked_only_narrows_unread_counts_too(ten, reader):
    assert reader.get("me/unread/?sort=popular&ranked_only=true")["total"] == 3


def test_ranked_only_narrows_unread_counts_under_a_saved_lists_sort(ten, reader):
    saved = reader.post("lists/", {"name": "Best", "filter": {"sort": "popular"}})
    assert reader.get(f"me/unread/?list={saved['id']}&ranked_only=true")["total"] == 3


def test_ranked_only_fills_no_place_with_an_unclicked_post_when_a_blog_floods(member, api):
    busy = member().publish(*(item(f"Busy {n}", date=ago(hours=1, minutes=n)) for n in range(22)))
    member().publish(item("Unread", date=ago(hours=2)))
    for post in busy.posts:
        click(post, 1)
    assert api.titles("sort=popular&ranked_only=true") == busy.titles


def test_ranked_only_leaves_out_the_blogs_that_nobody_has_read(member, api):
    member(name="Unread").publish(item("New", date=ago(days=1)))
    click(member(name="Read").publish(item("Liked", date=ago(days=10))).post("Liked"), 1)
    assert [blog["name"] for blog in api.everything("blogs/?sort=popular&ranked_only=true")] == ["Read"]
    assert api.everything("blogs/?sort=popular&window=week&ranked_only=true") == []


@pytest.mark.parametrize("listing", ["posts/?", "posts/?sort=oldest&", "blogs/?", "blogs/?sort=newest&"])
def test_ranked_only_needs_an_order_that_ranks(api, listing):
    assert api.get(f"{listing}ranked_only=true", 400)["parameter"] == "ranked_only"


def test_a_blog_is_found_by_each_language_of_its_public_posts(member, api):
    text = "The old iron footbridge over the canal opened again on Sunday, after repairs."
    english = [item(f"The bridge, part {n}", text=f"{text} {n}") for n in range(3)]
    both = member(name="Both").publish(*english, item("යාපනයට දුම්රියෙන්"))
    member(name="English").publish(item("The canal", text=text))

    def found(language):
        return [blog["name"] for blog in api.everything(f"blogs/?language={language}")]

    assert found("en") == ["Both", "English"]
    assert found("si") == ["Both"]
    assert found("ta") == []
    moderating.apply_to_posts(Post.objects.filter(blog=both.id, language="si"), Event.HIDE)
    assert found("si") == []
