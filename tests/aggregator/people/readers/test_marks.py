from collections import Counter

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Device, Mark, Post
from aggregator.operations import recounting
from aggregator.people.readers import syncing
from tests.support.api import Api
from tests.support.sites import ago, item


@pytest.fixture
def five(blog):
    return blog.publish(*(item(str(n), date=ago(hours=n + 1)) for n in range(5)))


def ids(blog, titles):
    return [blog.post(title).pk for title in titles]


def test_a_reader_is_a_token_stored_hashed_and_can_delete_itself(api, five):
    token = api.post("readers/")["token"]
    reader = Api(token)
    reader.post("me/read/", {"blog": five.id}, 204)
    assert token not in str(Device.objects.values())
    reader.expect(204, "DELETE", "me/")
    assert not Mark.objects.exists()
    assert reader.get("posts/", 401)


def test_posts_are_marked_and_unmarked_for_one_reader_alone(five, reader, api):
    reader.post("me/read/", {"posts": [*ids(five, "013"), 999999]}, 204)
    reader.expect(204, "DELETE", "me/read/", {"posts": ids(five, "1")})
    assert reader.titles("unread=true") == list("124")
    assert [post["read"] for post in reader.everything("posts/")] == [True, False, False, True, False]
    assert reader.get("me/unread/") == {"total": 3, "results": [{"blog": five.id, "unread": 3}]}
    assert Api(api.post("readers/")["token"]).titles("unread=true") == list("01234")
    assert "read" not in api.everything("posts/")[0]
    assert api.get("posts/?unread=true", 400)["parameter"] == "unread"


def test_marking_a_blog_read_spares_what_the_reader_had_not_seen_wherever_it_lands(five, reader):
    seen = reader.get("changes/")["cursor"]
    five.publish(item("New"), item("From the archive", date=ago(days=99)))
    reader.post("me/read/", {"blog": five.id, "up_to": seen}, 204)
    assert reader.titles("unread=true") == ["New", "From the archive"]
    reader.expect(204, "DELETE", f"me/read/?blog={five.id}")
    assert reader.get("me/unread/")["total"] == 7


def test_one_request_marks_everything_read_up_to_the_page_that_was_shown(five, member, reader):
    other = member().publish(item("Other"))
    reader.post("me/unread/", {"posts": ids(five, "1")}, 204)
    shown = reader.call("GET", "posts/")["Blogwire-Cursor"]
    other.publish(item("Later", date=ago(days=9)))
    reader.post("me/read/", {"all": True, "up_to": shown}, 204)
    assert reader.titles("unread=true") == ["Later"]
    assert reader.get("me/unread/")["total"] == 1

    cursor = reader.get("me/read/")["cursor"]
    reader.post("me/read/", {"all": True}, 204)
    assert reader.titles("unread=true") == []
    assert [mark["blog"] for mark in reader.get(f"me/read/?since={cursor}")["results"]] == [other.id]
    reader.expect(204, "DELETE", "me/read/", {"all": True})
    assert len(reader.titles("unread=true")) == 7


@pytest.mark.parametrize("body", [{}, {"all": False}, {"all": True, "blog": 1}, {"all": True, "posts": []}])
def test_a_mark_is_for_just_one_thing(reader, body):
    assert "just one" in reader.post("me/read/", body, 400)["detail"]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.booleans(), st.none() | st.sets(st.sampled_from("01234")), st.booleans()), max_size=8))
def test_a_device_that_is_sometimes_offline_arrives_at_the_same_state(five, reader, monkeypatch, steps):
    monkeypatch.setattr(syncing, "PAGE_SIZE", 2)
    with transaction.atomic():
        own = {}
        up_to = 0
        cursor = ""
        for read, titles, online in [*steps, (True, set(), True)]:
            which = {"blog": five.id} if titles is None else {"posts": ids(five, titles)}
            reader.post("me/read/" if read else "me/unread/", which, 204)
            while online:
                page = reader.get(f"me/read/?since={cursor}")
                own |= {mark["post"]: mark["read"] for mark in page["results"] if mark["post"]}
                up_to = next((mark["up_to_post"] for mark in page["results"] if not mark["post"]), up_to)
                cursor = page["cursor"]
                online = page["more"]
        assert all(own.get(post["id"], post["id"] <= up_to) == post["read"] for post in reader.everything("posts/"))
        transaction.set_rollback(True)


def test_reading_an_article_does_not_bring_out_its_copy(member, reader):
    first, _ = (member().publish(item("Shared", text="The very same words.")) for _ in range(2))
    reader.post("me/read/", {"blog": first.id}, 204)
    assert reader.titles("unread=true") == []


def test_undoing_a_blogs_mark_keeps_what_was_read_since(five, reader):
    mark = {"blog": five.id, "up_to": reader.get("changes/")["cursor"]}
    reader.post("me/read/", mark, 204)
    reader.post("me/read/", {"posts": ids(five.publish(item("New")), ["New"])}, 204)
    reader.expect(204, "DELETE", "me/read/", mark)
    assert reader.titles("unread=true") == list("01234")


@pytest.mark.parametrize("query", ["", "q=shared", "group=later", "blog={later}", "blog={later},{first}"])
def test_unread_counts_agree_with_the_unread_listing_where_blogs_share_articles(member, reader, query):
    shared = [item(f"Shared {n}", guid=f"urn:{n}") for n in range(3)]
    first = member().publish(*shared)
    later = member(groups=["Later"]).publish(*shared, item("Its own"))
    query = query.format(first=first.id, later=later.id)
    for marked in ([], [first.post("Shared 0").pk], [later.post("Shared 1").pk]):
        reader.post("me/read/", {"posts": marked}, 204)
        listed = Counter(post["blog"]["id"] for post in reader.everything(f"posts/?unread=true&{query}"))
        assert listed
        assert {row["blog"]: row["unread"] for row in reader.get(f"me/unread/?{query}")["results"]} == listed


def test_marking_everything_also_reaches_archived_posts_that_have_marks_of_their_own(five, member, reader):
    only_archived = member().publish(item("Old"))
    Post.objects.filter(title__in=["0", "1", "Old"]).update(archived=True)
    recounting.recount()
    reader.post("me/unread/", {"posts": [*ids(five, "0"), *ids(only_archived, ["Old"])]}, 204)
    assert set(reader.titles("unread=true")) == {*"0234", "Old"}
    reader.post("me/read/", {"all": True}, 204)
    assert reader.titles("unread=true") == []
    assert reader.get("me/unread/")["total"] == 0


def test_unread_counts_agree_with_the_unread_listing_under_every_kind_of_filter(member, reader):
    texts = {"en": "The night train to the hills was late again", "si": "අද උදේ කඳුකරයට යන දුම්රිය ප්‍රමාද විය"}
    blogs = [member(), member(groups=["Hills"]), member()]
    for blog in blogs:
        items = []
        for n in range(12):
            text = f"{texts['si' if n % 3 == 0 else 'en']} {blog.id} {n}"
            tags = [["travel"], ["tea"], ["tea", "travel"], []][n % 4]
            items.append(item(f"{blog.id}-{n}", text=text, tags=tags, date=ago(days=12 - n), author=f"Writer {n % 2}"))
        blog.publish(*items[:8])
        if blog is blogs[0]:
            reader.post("me/read/", {"blog": blog.id}, 204)
        blog.publish(*items)
    Post.objects.filter(title__regex="-[016]$").update(archived=True)
    recounting.recount()
    reader.post("me/read/", {"posts": [blog.post(f"{blog.id}-{n}").pk for blog in blogs for n in (4, 9)]}, 204)
    reader.post("me/unread/", {"posts": [blog.post(f"{blog.id}-{n}").pk for blog in blogs for n in (0, 2)]}, 204)
    reader.expect(204, "PUT", f"me/following/{blogs[0].id}/")
    reader.expect(204, "PUT", f"me/muted/{blogs[2].id}/")

    queries = ["", "language=en", "language=si,en", "tag=tea", "category=travel&language=si", "tag=tea,travel"]
    queries += ["group=hills&tag=tea", f"blog={blogs[2].id}&language=en", f"exclude_blog={blogs[0].id}"]
    queries += ["following=true&language=si", "author=writer+1", "q=train&tag=tea", "window=week"]
    for query in queries:
        listed = Counter(post["blog"]["id"] for post in reader.everything(f"posts/?unread=true&{query}"))
        assert listed, query
        assert {row["blog"]: row["unread"] for row in reader.get(f"me/unread/?{query}")["results"]} == listed, query
