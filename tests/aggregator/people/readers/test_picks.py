from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Pick
from aggregator.people.readers import picks, syncing
from aggregator.store.learning import rounds
from aggregator.store.posts import mentions
from tests.support.api import Api
from tests.support.sites import ago, item

SINHALA = "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."


@pytest.fixture
def two(member):
    return [
        member(name=name).publish(*(item(f"{name} {n}", date=ago(hours=2 * n + place + 1)) for n in range(3)))
        for place, name in enumerate(["Tea", "Rain"])
    ]


def pick(reader, path, method="PUT", status=204):
    return reader.expect(status, method, f"me/{path}/")


def ids(reader, kind):
    return [row["id"] for row in reader.get(f"me/{kind}/")["results"]]


def names(reader, query=""):
    return [blog["name"] for blog in reader.everything(f"blogs/?{query}")]


def test_bookmarks_and_follows_are_one_readers_and_narrow_its_listings(two, reader, api):
    tea, rain = two
    for path in (f"saved/{tea.posts[1].pk}", f"saved/{tea.posts[1].pk}", f"following/{rain.id}"):
        pick(reader, path)
    assert ids(reader, "saved") == [tea.posts[1].pk]
    assert ids(reader, "following") == [rain.id]
    assert ids(reader, "muted") == []
    assert reader.titles("saved=true") == ["Tea 1"]
    assert reader.titles("following=true") == rain.titles
    assert [post["title"] for post in reader.everything("posts/") if post["saved"]] == ["Tea 1"]
    assert names(reader, "following=true") == ["Rain"]
    assert reader.get(f"blogs/{rain.id}/")["following"]
    assert reader.get("me/unread/?following=true")["total"] == 3
    feed_url = reader.post("lists/", {"name": "Kept", "filter": {"saved": True}})["feed_url"]
    assert [entry["title"] for entry in api.get(feed_url.replace(".atom", ".json"))["items"]] == ["Tea 1"]

    stranger = Api(api.post("readers/")["token"])
    assert stranger.titles("saved=true") == []
    assert stranger.titles("following=true") == []
    for path, name in [("posts", "saved"), ("posts", "following"), ("blogs", "following"), ("blogs", "muted")]:
        assert api.get(f"{path}/?{name}=true", 400)["parameter"] == name
    for _ in range(2):
        pick(reader, f"saved/{tea.posts[1].pk}", "DELETE")
    assert reader.titles("saved=true") == []
    assert ids(reader, "saved") == []


def test_bookmarks_are_paged_in_either_order(two, reader):
    for post in (post for blog in two for post in blog.posts[1:]):
        pick(reader, f"saved/{post.pk}")
    newest_first = ["Tea 1", "Rain 1", "Tea 2", "Rain 2"]
    assert reader.titles("saved=true&limit=1") == newest_first
    assert reader.titles("saved=true&limit=3&sort=oldest")[::-1] == newest_first


def test_only_what_is_public_can_be_picked_and_a_hidden_bookmark_comes_back_with_its_post(two, reader, staff, api):
    post = two[0].posts[0].pk
    pick(reader, f"saved/{post}")
    staff.expect(200, "PATCH", f"blogs/{two[0].id}/", {"status": "hidden"})
    assert reader.titles("saved=true") == []
    for path in (f"saved/{post}", f"following/{two[0].id}", "muted/999"):
        assert "no such" in pick(reader, path, status=404)["detail"]
    pick(api, f"following/{two[1].id}", status=401)
    staff.expect(200, "PATCH", f"blogs/{two[0].id}/", {"status": "active"})
    assert reader.titles("saved=true") == ["Tea 0"]


def test_two_devices_that_save_at_once_lose_nothing(serve, blog, reader):
    posts = [post.pk for post in blog.publish(*(item(str(n)) for n in range(12))).posts]
    web = serve()
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda pk: web.call(f"me/saved/{pk}/", method="PUT", token=reader.token), posts * 2)
    assert {answer.status for answer in answers} == {204}
    assert sorted(ids(reader, "saved")) == sorted(posts)


@pytest.mark.parametrize("kind", Pick.Kind)
def test_each_kind_is_capped_and_removing_one_makes_room(two, reader, monkeypatch, kind):
    monkeypatch.setitem(picks.MAX_PICKS_PER_READER, kind, 1)
    first, second = (blog.posts[0].pk if kind == "saved" else blog.id for blog in two)
    for _ in range(2):
        pick(reader, f"{kind}/{first}")
    assert "may have 1" in pick(reader, f"{kind}/{second}", status=409)["detail"]
    pick(reader, f"{kind}/{first}", "DELETE")
    pick(reader, f"{kind}/{second}")
    assert ids(reader, kind) == [second]


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from(["PUT", "PUT", "DELETE"]), st.integers(0, 3), st.booleans()), min_size=8, max_size=20
    )
)
def test_a_device_that_is_sometimes_offline_arrives_at_the_same_bookmarks(two, reader, monkeypatch, steps):
    monkeypatch.setattr(syncing, "PAGE_SIZE", 2)
    monkeypatch.setattr(picks, "MAX_REMOVED_PICKS", 1)
    posts = [post.pk for blog in two for post in blog.posts]
    with transaction.atomic():
        wanted = set()
        held = set()
        cursor = ""
        for method, place, online in [*steps, ("PUT", 0, True)]:
            pick(reader, f"saved/{posts[place]}", method)
            (wanted.add if method == "PUT" else wanted.discard)(posts[place])
            while online:
                response = reader.call("GET", f"me/saved/?since={cursor}")
                if response.status_code == 410:
                    held = set()
                    cursor = ""
                    continue
                for row in response.json()["results"]:
                    if row["removed"]:
                        held.discard(row["id"])
                    else:
                        held.add(row["id"])
                cursor = response.json()["cursor"]
                online = response.json()["more"]
        assert held == wanted
        assert Pick.objects.filter(removed=True).count() <= 1
        transaction.set_rollback(True)


def test_a_muted_blog_leaves_a_readers_listings_and_counts_as_a_hidden_one_would(member, reader, staff, api):
    text = "The old iron footbridge over the canal opened again on Sunday, after repairs to its railings."
    first = member().publish(item("Footbridge reopens", "https://a.example/bridge", text=text, tags=["travel"]))
    answer = '<a href="https://a.example/bridge">Footbridge</a> railings, canal repairs: '
    member().publish(item("Over the footbridge", "https://b.example/1", text=answer + "we walked there at once."))
    loud = member(groups=["Loud"]).publish(
        item("Footbridge again", "https://c.example/1", text=answer + "what a waste of money.", tags=["travel"]),
        item("ගමන", "https://c.example/2", text=SINHALA, tags=["noise"], date=ago(days=400)),
    )
    staff.expect(200, "PATCH", f"posts/{loud.posts[0].pk}/", {"categories": []})
    post = first.posts[0].pk
    feed = reader.post("lists/", {"name": "All", "filter": {}})["feed_url"]
    mentions.update_links()
    rounds.learn()
    paths = ["posts/", "posts/?q=footbridge", "posts/?tag=travel", "posts/?sort=popular", "posts/?unread=true"]
    paths += [f"posts/?blog={first.id},{loud.id}", f"posts/{post}/mentions/", f"posts/{post}/related/"]
    paths += ["blogs/", "me/unread/", "me/unread/?q=footbridge", "tags/", "archive/", "languages/", "groups/"]
    paths += ["posts.json", feed.replace(".atom", ".json"), "posts/random/?language=si"]

    def answers():
        return {path: reader.call("GET", path).content for path in paths}

    before = answers()
    for_everyone = api.titles()
    pick(reader, f"muted/{loud.id}")
    muted = answers()
    assert api.titles() == for_everyone
    assert [path for path in paths if before[path] == muted[path]] == []
    staff.expect(200, "PATCH", f"blogs/{loud.id}/", {"status": "hidden"})
    pick(reader, f"muted/{loud.id}", "DELETE")
    assert answers() == muted


def test_a_muted_blog_leaves_the_counts_of_categories(member, reader, travel):
    blogs = [member().publish(item(f"Journey {n}", tags=["travel"])) for n in range(2)]
    pick(reader, f"muted/{blogs[0].id}")
    assert [row["post_count"] for row in reader.everything("categories/") if row["slug"] == "travel"] == [1]


def test_what_is_asked_for_by_name_shows_though_its_blog_is_muted(two, reader):
    tea = two[0]
    post = two[0].posts[0]
    for path in (f"muted/{tea.id}", f"following/{tea.id}", f"saved/{post.pk}"):
        pick(reader, path)
    assert reader.titles(f"blog={tea.id}") == tea.titles
    assert reader.titles("following=true") == []
    for query in (f"ids={post.pk}", f"url={post.url}", "saved=1"):
        assert reader.titles(query) == ["Tea 0"]
    assert reader.get(f"me/unread/?blog={tea.id}")["total"] == 3
    assert sum(month["post_count"] for month in reader.everything(f"archive/?blog={tea.id}")) == 3
    assert names(reader, "muted=true") == ["Tea"]
    assert names(reader, f"ids={tea.id}") == ["Tea"]


def test_an_article_shows_under_the_blog_that_is_not_muted(member, reader):
    first, second = (member().publish(item("Shared", text="The very same words.")) for _ in range(2))
    pick(reader, f"muted/{first.id}")
    assert [post["blog"]["id"] for post in reader.everything("posts/")] == [second.id]
    assert reader.get("me/unread/") == {"total": 1, "results": [{"blog": second.id, "unread": 1}]}
