import pytest

from aggregator.models import Reader
from aggregator.people.readers import mark_folding, picks, syncing
from aggregator.store.credentials import new_reader
from tests.support.api import Api
from tests.support.sites import ago, item

NOTHING_NEW = {"marks": [], "saved": [], "following": [], "muted": [], "lists": None, "more": False}


@pytest.fixture
def ids(blog):
    blog.publish(*(item(str(n), date=ago(hours=9 - n)) for n in range(5)))
    return [blog.post(str(n)).pk for n in range(5)]


def pages(reader, since=""):
    found = [reader.get(f"me/sync/?since={since}")]
    while found[-1]["more"]:
        found.append(reader.get(f"me/sync/?since={found[-1]['cursor']}"))
    return found


def test_one_answer_has_all_that_changed_and_an_idle_one_has_nothing(reader, blog, ids):
    start = reader.get("me/sync/")
    assert start["lists"] == []
    reader.post("me/read/", {"posts": ids[:1]}, 204)
    for path in (f"saved/{ids[1]}", f"following/{blog.id}", f"muted/{blog.id}"):
        reader.expect(204, "PUT", f"me/{path}/")
    reader.expect(204, "DELETE", f"me/muted/{blog.id}/")
    saved_list = reader.post("lists/", {"name": "Mine", "filter": {}})
    changed = reader.get(f"me/sync/?since={start['cursor']}")
    assert changed == {
        "marks": [{"blog": blog.id, "post": ids[0], "up_to_post": None, "read": True}],
        "saved": [{"id": ids[1], "removed": False}],
        "following": [{"id": blog.id, "removed": False}],
        "muted": [{"id": blog.id, "removed": True}],
        "lists": [saved_list],
        "cursor": changed["cursor"],
        "more": False,
        "changes_cursor": reader.get("changes/")["cursor"],
    }
    assert reader.get(f"me/sync/?since={changed['cursor']}") == changed | NOTHING_NEW


def test_a_list_that_is_renamed_deleted_or_brought_by_a_merge_is_told(reader, no_tries_yet):
    saved_list = reader.post("lists/", {"name": "Mine", "filter": {}})
    phone = Api(new_reader())
    phone.post("lists/", {"name": "Theirs", "filter": {}})
    steps = [
        (lambda: reader.call("PATCH", f"lists/{saved_list['id']}/", {"name": "Ours"}), ["Ours"]),
        (lambda: reader.call("DELETE", f"lists/{saved_list['id']}/"), []),
        (lambda: phone.post("readers/", {"code": reader.post("me/devices/")["code"]}), ["Theirs"]),
    ]
    for act, names in steps:
        cursor = reader.get("me/sync/")["cursor"]
        act()
        assert [row["name"] for row in reader.get(f"me/sync/?since={cursor}")["lists"]] == names


def test_after_rows_were_dropped_an_old_cursor_expires_and_a_fresh_start_reaches_the_end(reader, ids, monkeypatch):
    monkeypatch.setattr(syncing, "PAGE_SIZE", 2)
    monkeypatch.setattr(mark_folding, "MARKS_BETWEEN_FOLDS", 1)
    monkeypatch.setattr(mark_folding, "LATEST_KEPT", 0)
    for post_id in ids:
        reader.expect(204, "PUT", f"me/saved/{post_id}/")
    old_cursor = pages(reader)[-1]["cursor"]
    reader.post("me/read/", {"posts": ids}, 204)
    mark_folding.fold_if_due(Reader.objects.get())
    reader.get(f"me/sync/?since={old_cursor}", 410)
    fresh = pages(reader)
    assert [pick["id"] for page in fresh for pick in page["saved"]] == ids
    assert [mark["up_to_post"] for page in fresh for mark in page["marks"]] == [max(ids)]


def test_a_fresh_start_expires_if_rows_are_dropped_while_it_is_under_way(reader, ids, monkeypatch):
    monkeypatch.setattr(syncing, "PAGE_SIZE", 2)
    monkeypatch.setattr(picks, "MAX_REMOVED_PICKS", 0)
    for post_id in ids:
        reader.expect(204, "PUT", f"me/saved/{post_id}/")
    first_page = reader.get("me/sync/")
    reader.expect(204, "DELETE", f"me/saved/{ids[0]}/")
    reader.get(f"me/sync/?since={first_page['cursor']}", 410)


def test_graphql_gives_the_same_answer(reader, ids):
    reader.post("me/read/", {"posts": ids[:1]}, 204)
    reader.post("lists/", {"name": "Mine", "filter": {}})
    query = "query ($since: String) { sync(since: $since) { marks { post } lists { name } cursor } }"
    first = reader.graphql(query)["sync"]
    assert first == {"marks": [{"post": ids[0]}], "lists": [{"name": "Mine"}], "cursor": pages(reader)[0]["cursor"]}
    assert reader.graphql(query, since=first["cursor"])["sync"] == first | {"marks": [], "lists": None}


def test_bookmarks_are_listed_in_the_order_saved(reader, api, ids):
    for place in (2, 0, 4, 1, 0):
        reader.expect(204, "PUT", f"me/saved/{ids[place]}/")
    assert reader.titles("sort=saved&limit=3") == list("1402")
    second_page = reader.get(reader.get("posts/?sort=saved&limit=3&include=count")["next"])
    assert second_page["count"] == 4
    assert [post["title"] for post in reader.get(second_page["previous"])["results"]] == list("140")
    assert reader.titles("sort=saved&q=4") == ["4"]
    saved_list = reader.post("lists/", {"name": "Saved", "filter": {"sort": "saved"}})
    assert reader.titles(f"list={saved_list['id']}") == list("1402")
    assert [entry["title"] for entry in api.get(saved_list["feed_url"][:-4] + "json")["items"]] == list("1402")
    last = reader.graphql("{ posts(sort: SAVED, last: 1) { edges { node { title } } } }")
    assert last["posts"]["edges"] == [{"node": {"title": "2"}}]
    assert "reader's token" in api.get("posts/?sort=saved", 400)["detail"]
