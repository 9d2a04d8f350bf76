import feedparser
import pytest

from aggregator.models import Reader, SavedList, StaffToken
from aggregator.people.readers import lists
from tests.support.api import Api
from tests.support.sites import ago, item


def test_a_list_is_always_current_and_combines_with_other_filters(member, reader):
    followed = member().publish(item("Tea", tags=["drinks"]))
    other = member()
    saved = reader.post("lists/", {"name": "Followed", "filter": {"blog": [followed.id]}})
    followed.publish(item("Rain"), item("Tea", tags=["drinks"]))
    other.publish(item("Coffee", tags=["drinks"]))
    assert reader.titles(f"list={saved['id']}&limit=1") == ["Rain", "Tea"]
    assert reader.titles(f"list={saved['id']}&tag=drinks") == ["Tea"]
    reader.expect(200, "PATCH", f"lists/{saved['id']}/", {"filter": {"blog": []}})
    assert reader.titles(f"list={saved['id']}") == []


def test_a_list_is_private_but_its_feed_needs_no_token(blog, reader, staff, api):
    blog.publish(item("Tea"), item("Rain"))
    saved = reader.post("lists/", {"name": "Unread", "filter": {"unread": True}})
    reader.post("me/read/", {"posts": [blog.post("Tea").pk]}, 204)
    for stranger in (Api(api.post("readers/")["token"]), staff):
        stranger.get(f"lists/{saved['id']}/", 404)
        stranger.get(f"posts/?list={saved['id']}", 400)
    assert [entry.title for entry in feedparser.parse(api.call("GET", saved["feed_url"]).content).entries] == ["Rain"]
    reader.expect(204, "DELETE", f"lists/{saved['id']}/")
    api.get(saved["feed_url"], 404)


def test_equal_filters_are_stored_alike(staff):
    spellings = [
        {"language": "TA,si", "q": "Tea  rain", "sort": "latest"},
        {"q": "rain tea", "language": ["si", "ta", "si"]},
    ]
    stored = [staff.post("lists/", {"name": "x", "filter": spelling})["filter"] for spelling in spellings]
    assert stored == [{"language": ["si", "ta"], "q": "rain tea"}] * 2


@pytest.mark.parametrize(
    ("given", "named"), [({"langauge": "si"}, "langauge"), ({"list": 1}, "list"), ({"blog": [{}]}, "blog")]
)
def test_a_wrong_filter_is_refused_by_name(reader, given, named):
    assert reader.post("lists/", {"name": "x", "filter": given}, 400)["parameter"] == named


def test_lists_are_capped(reader, monkeypatch):
    monkeypatch.setattr(lists, "MAX_LISTS_PER_READER", 1)
    reader.post("lists/", {"name": "x", "filter": {}})
    assert "may keep 1" in reader.post("lists/", {"name": "y", "filter": {}}, 409)["detail"]


def test_following_a_lists_feed_keeps_its_reader_alive(reader, api):
    saved = reader.post("lists/", {"name": "x", "filter": {"tag": "# Tea"}})
    Reader.objects.update(seen_on=ago(days=100))
    api.call("GET", saved["feed_url"])
    assert Reader.objects.get().seen_on == ago().date()
    assert saved["filter"] == {"tag": ["tea"]}


def test_a_lists_feed_names_itself_and_pages_under_its_own_address(blog, reader, api):
    blog.publish(item("Two"), item("One"))
    address = reader.post("lists/", {"name": "x", "filter": {"blog": blog.id}})["feed_url"].replace(".atom", ".json")
    feed = api.get(f"{address}?limit=1")
    assert feed["feed_url"] == address
    assert feed["next_url"].startswith(address)
    assert [entry["title"] for entry in api.get(feed["next_url"])["items"]] == ["One"]


def test_only_a_staff_token_owns_the_staffs_lists(staff):
    staff.post("lists/", {"name": "Picks", "filter": {}})
    assert [SavedList.objects.owned_by(caller).count() for caller in (StaffToken(), None, object())] == [1, 0, 0]


def test_a_change_to_a_list_that_has_changed_since_it_was_read_is_refused(reader):
    def send(method, if_match, body=""):
        headers = {"If-Match": if_match}
        return reader.client.generic(method, f"/api/v1/lists/{saved['id']}/", body, "application/json", headers=headers)

    saved = reader.post("lists/", {"name": "Mine", "filter": {"ids": [1], "tag": "tea"}})
    assert reader.call("GET", f"lists/{saved['id']}/")["ETag"] == saved["etag"]
    changed = send("PATCH", saved["etag"], '{"filter": {"ids": [1, 739]}}')
    assert changed.status_code == 200
    assert changed["ETag"] == changed.json()["etag"] != saved["etag"]
    for stale in (saved["etag"], "not a tag", ""):
        assert send("PATCH", stale, '{"filter": {"ids": [1, 1134]}}').status_code == 412
        assert send("DELETE", stale).status_code == 412
    assert reader.everything("lists/") == [changed.json()]
    assert [send("PATCH", tag, "{}").status_code for tag in ("*", f'"other", W/{changed["ETag"]}')] == [200, 200]
    assert send("DELETE", changed["ETag"]).status_code == 204


def tags(count):
    return {"tag": [f"{number:0100}" for number in range(count)]}


def test_a_filter_may_name_as_many_blogs_and_posts_as_a_listing_takes(reader):
    wanted = {"blog": list(range(10_000, 10_500)), "ids": list(range(1_000_000, 1_000_500))}
    assert reader.post("lists/", {"name": "x", "filter": wanted})["filter"] == wanted


def test_a_filter_that_is_too_large_is_refused_in_both_apis(reader):
    saved = reader.post("lists/", {"name": "x", "filter": {}})
    assert "8000 bytes" in reader.post("lists/", {"name": "y", "filter": tags(80)}, 400)["detail"]
    assert "8000 bytes" in reader.expect(400, "PATCH", f"lists/{saved['id']}/", {"filter": tags(80)})["detail"]
    assert "8000 bytes" in reader.graphql(
        'mutation($f: JSON!) { createList(name: "y", filter: $f) { id } }', 400, f=tags(80)
    )
    assert reader.everything("lists/") == [saved]


def test_a_readers_lists_share_one_limit_on_size(reader):
    small = reader.post("lists/", {"name": "Small", "filter": {}})
    for _ in range(13):
        reader.post("lists/", {"name": "Large", "filter": tags(70)})
    before = reader.everything("lists/")
    assert "100000 bytes" in reader.post("lists/", {"name": "Large", "filter": tags(70)}, 409)["detail"]
    reader.expect(409, "PATCH", f"lists/{small['id']}/", {"filter": tags(70)})
    assert reader.everything("lists/") == before


def test_a_stored_list_that_is_over_the_limits_still_works_and_can_be_made_smaller(reader, api):
    stored = [SavedList(reader=Reader.objects.get(), name="x", key=key, filter=tags(500)) for key in "abc"]
    path = f"lists/{SavedList.objects.bulk_create(stored)[0].pk}/"
    assert api.get("lists/a.json")["items"] == []
    assert reader.expect(200, "PATCH", path, {"name": "Renamed"})["name"] == "Renamed"
    assert reader.expect(200, "PATCH", path, {"filter": tags(400)})["filter"] == tags(400)
