import pytest

from aggregator.rules.blogrolls.parsing import read_list
from tests.support.greader import STARRED
from tests.support.sites import item


def picked(reader, kind):
    return {pick["id"] for pick in reader.get(f"me/{kind}/")["results"]}


def test_subscriptions_are_the_follows_or_else_all_members_and_never_a_muted_blog(app, reader, tea, rain):
    assert app.feed_ids() == {tea.id, rain.id}
    reader.expect(204, "PUT", f"me/muted/{rain.id}/")
    assert (app.feed_ids(), app.titles()) == ({tea.id}, {"Green", "Black"})
    reader.expect(204, "DELETE", f"me/muted/{rain.id}/")
    reader.expect(204, "PUT", f"me/following/{rain.id}/")
    assert (app.feed_ids(), app.titles()) == ({rain.id}, {"Monsoon"})
    assert app.get("tag/list") == {"tags": [{"id": STARRED}]}


def test_a_group_is_a_folder_whatever_its_name_holds(app, tea, rain):
    _, folder = app.get("tag/list")["tags"]
    assert folder == {"id": "user/-/label/Food, drink／තේ", "type": "folder"}
    assert app.titles(folder["id"]) == {"Green", "Black"}
    app.write("mark-all-as-read", s=folder["id"])
    assert app.titles(xt="user/-/state/com.google/read") == {"Monsoon"}


def test_a_reader_with_no_follows_unsubscribes_by_muting(app, reader, tea, rain):
    app.write("subscription/edit", ac="unsubscribe", s=f"feed/{tea.id}")
    assert (app.feed_ids(), picked(reader, "muted")) == ({rain.id}, {tea.id})
    added = app.call("POST", "subscription/quickadd", quickadd="tea.example").json()
    assert (added["numResults"], added["streamId"]) == (1, f"feed/{tea.id}")
    assert (app.feed_ids(), picked(reader, "following")) == ({tea.id, rain.id}, set())


def test_a_reader_with_follows_subscribes_by_following_and_the_last_one_dropped_stays_away(app, reader, tea, rain):
    reader.expect(204, "PUT", f"me/following/{tea.id}/")
    app.write("subscription/edit", ac="subscribe", s=f"feed/{rain.url}")
    app.write("subscription/edit", ac="unsubscribe", s=f"feed/{tea.id}")
    assert (picked(reader, "following"), picked(reader, "muted")) == ({rain.id}, set())
    app.write("subscription/edit", ac="unsubscribe", s=f"feed/{rain.id}")
    assert app.feed_ids() == {tea.id}


@pytest.mark.parametrize("address", ["{site}/stranger", "not an address", "", "{hidden}"])
def test_only_a_member_can_be_added_and_nothing_is_requested(app, site, tea, staff, address):
    staff.expect(200, "PATCH", f"blogs/{tea.id}/", {"status": "hidden"})
    address = address.format(site=site.url, hidden=tea.url)
    site.requests.clear()
    assert app.call("POST", "subscription/quickadd", quickadd=address).json()["numResults"] == 0
    refused = app.call("POST", "subscription/edit", ac="subscribe", s=f"feed/{address}")
    assert (refused.status_code, refused["Content-Type"]) == (404, "text/plain; charset=utf-8")
    assert site.requests == []


def test_renames_and_moves_are_accepted_and_change_nothing(app, tea):
    before = app.get("subscription/list")
    app.write("subscription/edit", ac="edit", s=f"feed/{tea.id}", t="Mine", a="user/-/label/Mine")
    app.write("rename-tag", s=before["subscriptions"][0]["categories"][0]["id"], dest="user/-/label/Mine")
    app.write("disable-tag", s=before["subscriptions"][0]["categories"][0]["id"])
    assert app.get("subscription/list") == before


def test_an_export_can_be_imported_again(app, reader, tea, rain):
    exported = app.call("GET", "subscription/export").content
    assert {blog.feed_url for blog in read_list(exported).blogs} == {tea.url, rain.url}
    app.write("subscription/edit", ac="unsubscribe", s=[f"feed/{tea.id}", f"feed/{rain.id}"])
    assert app.feed_ids() == set()
    assert app.client.generic("POST", "/reader/api/0/subscription/import", exported, "text/xml").text == "OK"
    assert app.feed_ids() == {tea.id, rain.id}
    assert app.client.generic("POST", "/reader/api/0/subscription/import", "<html>", "text/xml").status_code == 400


def test_a_secret_feed_address_is_in_no_answer(app, member):
    secret = "Zk3pQ9xWv7Lm2Rt8Yb4N"
    blog = member(site="").publish(item("Private", None)).set(url="")
    blog.set(feed_url=f"{blog.url}?token={secret}")
    for path in ("subscription/list", "subscription/export", "stream/contents"):
        answer = app.call("GET", path).text
        assert "A blog" in answer
        assert secret not in answer
    assert app.get("subscription/list")["subscriptions"][0]["url"].endswith(f"/api/v1/posts.atom?blog={blog.id}")


def test_the_address_that_stands_for_a_secret_feed_can_be_subscribed_to(app, tea):
    tea.set(feed_url=f"{tea.url}?token=Zk3pQ9xWv7Lm2Rt8Yb4N")
    exported = app.call("GET", "subscription/export").content
    (listed,) = read_list(exported).blogs
    for subscribe in (
        lambda: app.client.generic("POST", "/reader/api/0/subscription/import", exported, "text/xml"),
        lambda: app.write("subscription/edit", ac="subscribe", s=f"feed/{listed.feed_url}"),
    ):
        app.write("subscription/edit", ac="unsubscribe", s=f"feed/{tea.id}")
        assert app.feed_ids() == set()
        subscribe()
        assert app.feed_ids() == {tea.id}
