from concurrent.futures import ThreadPoolExecutor

import pytest

from aggregator.models import Mark, Pick, Post
from aggregator.people.readers import picks
from api.gateway import fair_queue, pools
from api.greader.parameters import long_id
from tests.support.greader import READ, STARRED, STATE
from tests.support.sites import ago, item


def test_what_is_read_or_starred_in_an_app_is_so_on_the_site_and_the_other_way_round(app, reader, tea):
    green, black = tea.post("Green").pk, tea.post("Black").pk
    app.write("edit-tag", i=[green, 999999], a=[READ, STARRED], r=f"{STATE}kept-unread", T="")
    assert (reader.titles("unread=true"), reader.titles("saved=true")) == (["Black"], ["Green"])
    reader.post("me/read/", {"blog": tea.id}, 204)
    reader.expect(204, "PUT", f"me/saved/{black}/")
    assert app.titles(READ) == app.titles(it=READ) == app.titles(STARRED) == {"Green", "Black"}
    app.write("edit-tag", i=green, r=["user/7/state/com.google/read", STARRED])
    assert (reader.titles("unread=true"), reader.titles("saved=true")) == (["Green"], ["Black"])


@pytest.mark.parametrize("name", ["timestampUsec", "crawlTimeMsec"])
def test_marking_all_read_spares_what_came_after_the_newest_post_that_the_app_had(app, rain, name):
    (newest,) = app.items(app.ids())
    rain.publish(item("Late", date=ago(days=9)))
    Post.objects.filter(title="Late").update(found_at=ago(seconds=-2))
    app.write("mark-all-as-read", s=f"{STATE}reading-list", ts=newest[name])
    assert app.titles(xt=READ) == {"Late"}


def test_twelve_thousand_ids_in_one_request_are_marked_and_the_next_mark_folds_them(app, reader, blog):
    now = ago()
    Post.objects.bulk_create(Post(blog_id=blog.id, listed_at=now, updated_at=now) for _ in range(12_000))
    first, *others = Post.objects.order_by("pk").values_list("pk", flat=True)
    app.write("edit-tag", i=[long_id(post_id) for post_id in others], a=READ)
    app.write("edit-tag", i=others[-1], a=READ)
    assert [post["id"] for post in reader.get("posts/?unread=true")["results"]] == [first]
    assert Mark.objects.count() < 3000


def test_errors_are_plain_text_and_never_ask_for_the_password_again(app, tea, monkeypatch):
    monkeypatch.setitem(picks.MAX_PICKS_PER_READER, Pick.Kind.SAVED, 1)
    too_many_stars = app.call("POST", "edit-tag", i=app.ids(), a=STARRED)
    too_large = app.call("POST", "edit-tag", i="1" * 3_000_000)
    assert (too_many_stars.status_code, too_large.status_code) == (409, 413)
    assert too_many_stars.text.startswith("A reader may have 1 bookmarks")
    assert too_large["Content-Type"] == "text/plain; charset=utf-8"


def test_a_get_changes_nothing(app, tea):
    assert app.call("GET", "edit-tag", i=app.ids(), a=READ).status_code == 405


def test_a_client_that_is_being_slowed_down_is_still_answered(app, tea, settings, monkeypatch):
    settings.RATE_LIMIT = (1000, 60)
    monkeypatch.setattr(fair_queue, "GREEDY_ABOVE_SECONDS", -1)
    monkeypatch.setattr(fair_queue, "MAX_COOL_DOWN_SECONDS", 0)
    monkeypatch.setattr(pools, "GREEDY_DEADLINE_SECONDS", 0)
    assert app.titles() == {"Green", "Black"}


def test_eight_requests_at_once_are_never_refused_even_past_the_rate_limit(serve, app, reader, tea):
    web = serve(BLOGWIRE_RATE_LIMIT="10/minute")
    header = {"Authorization": f"GoogleLogin auth={app.token}"}
    paths = [f"edit-tag?a={READ}&i={post.pk}" for post in tea.posts] + ["stream/contents", "subscription/list"]

    def status_of(path):
        return web.call(f"/reader/api/0/{path}", method="POST", headers=header).status

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(status_of, paths * 10)) == {200}
    assert reader.titles("unread=true") == []
