import time
from urllib.parse import quote

import pytest
from django.db.models import F

from aggregator.models import Change, Post
from aggregator.queries.listings import recent
from api.greader import items
from tests.support.greader import READ, READING_LIST, STARRED
from tests.support.sites import ago, item


def let_time_pass(**span):
    """Moves all that has happened into the past."""
    passed = ago() - ago(**span)
    Post.objects.update(found_at=F("found_at") - passed, listed_at=F("listed_at") - passed)
    Change.objects.update(at=F("at") - passed)


def test_an_item_has_the_posts_text_dates_states_and_files(app, reader, tea):
    file = '<enclosure url="https://tea.example/talk.mp3" type="audio/mpeg" length="1234"/>'
    date = ago(minutes=5)
    post = tea.publish(item("Talk", text="<p>Listen.</p>", author="Ann", date=date, more=file)).post("Talk")
    reader.expect(204, "PUT", f"me/saved/{post.pk}/")
    (sent,) = app.items([post.pk])
    assert sent["id"] == f"tag:google.com,2005:reader/item/{post.pk:016x}"
    assert (sent["summary"], sent["author"]) == ({"content": "<p>Listen.</p>"}, "Ann")
    assert (sent["published"], sent["crawlTimeMsec"]) == (date.timestamp(), f"{int(post.found_at.timestamp())}000")
    assert sent["categories"] == [READING_LIST, STARRED, "user/-/label/Food, drink／තේ"]
    assert sent["enclosure"] == [{"href": "https://tea.example/talk.mp3", "type": "audio/mpeg", "length": 1234}]
    assert sent["origin"] == {"streamId": f"feed/{tea.id}", "title": "Tea", "htmlUrl": "https://tea.example/"}


def test_a_title_stays_text_in_an_app_that_takes_it_as_html(app, rain):
    Post.objects.update(title="<img src=x> &amp; 1 < 2 & Q&A")
    assert app.titles() == {"＜img src=x> ＆amp; 1 < 2 & Q&A"}


def test_every_form_of_an_id_is_read_and_what_is_no_id_is_skipped(app, blog):
    now = ago()
    Post.objects.bulk_create(Post(pk=pk, blog_id=blog.id, title=pk, listed_at=now, updated_at=now) for pk in (26, 38))
    long = "tag:google.com,2005:reader/item/"
    for form in (f"{long}000000000000001a", f"{long}1a", "000000000000001A", "26"):
        assert [sent["title"] for sent in app.items([form, "", "-1", "x", "f" * 16, "9" * 30])] == ["26"]
    assert [sent["title"] for sent in app.items(["0000000000000026"])] == ["38"]


@pytest.mark.parametrize("spelling", [str, lambda name: quote(name, safe="")])
def test_a_blogs_stream_has_its_newest_post_first(app, tea, rain, spelling):
    page = app.get(f"stream/contents/{spelling(f'feed/{tea.id}')}", n=1, client="any", ck=1)
    assert [sent["title"] for sent in page["items"]] == ["Green"]
    last = app.get("stream/contents", s=f"feed/{tea.id}", c=page["continuation"])
    assert ([sent["title"] for sent in last["items"]], "continuation" in last) == (["Black"], False)


def test_paging_gives_each_post_once_in_either_direction(app, tea, rain):
    ids = sorted(Post.objects.values_list("pk", flat=True))
    assert app.ids(n=2) == ids[::-1]
    assert app.ids(n=1, r="o") == ids


@pytest.mark.parametrize("stream", ["feed/999999", "feed/", "user/-/label/None", "user/-/label/#", "what", "\0"])
def test_an_unknown_stream_is_empty_and_marking_it_marks_nothing(app, tea, stream):
    assert app.ids(stream) == []
    app.write("mark-all-as-read", s=stream)
    assert app.ids(READ) == []


def test_a_post_with_an_old_date_is_new_to_an_app_when_it_arrives(app, rain):
    let_time_pass(hours=1)
    last_sync = int(time.time()) - 60
    rain.publish(item("Late", date=ago(days=400)))
    assert app.titles(ot=last_sync) == {"Late"}
    assert app.titles(nt=last_sync) == {"Monsoon"}
    assert app.titles(ot=0) == {"Late", "Monsoon"}


def test_a_post_that_was_out_of_view_arrives_when_it_comes_into_view(app, staff, tea):
    post_id = tea.post("Green").pk
    staff.expect(200, "PATCH", f"posts/{post_id}/", {"hidden": True})
    assert app.items([post_id]) == []
    let_time_pass(hours=1)
    last_sync = int(time.time()) - 60
    assert app.titles(ot=last_sync) == set()
    staff.expect(200, "PATCH", f"posts/{post_id}/", {"hidden": False})
    assert app.titles(ot=last_sync) == {"Green"}


def test_a_backlog_is_bounded_by_age_and_by_number(app, member, monkeypatch):
    member().publish(*(item(f"{days} days", date=ago(days=days)) for days in (1, 2, 29, 31)))
    assert app.titles() == {"1 days", "2 days", "29 days"}
    monkeypatch.setattr(recent, "MAX_RECENT_POSTS", 2)
    assert app.titles() == {"1 days", "2 days"}
    assert app.get("unread-count")["max"] == 2


def test_what_was_starred_or_kept_unread_is_never_too_old(app, tea, rain):
    app.write("edit-tag", i=tea.post("Green").pk, a=STARRED)
    app.write("edit-tag", i=tea.post("Black").pk, r=READ)
    let_time_pass(days=400)
    assert app.titles(STARRED) == {"Green"}
    assert app.titles(xt=READ) == {"Black"}


def test_a_star_in_a_blog_that_the_app_does_not_have_is_kept_from_it_but_not_lost(app, reader, tea):
    app.write("edit-tag", i=tea.post("Green").pk, a=STARRED)
    app.write("subscription/edit", ac="unsubscribe", s=f"feed/{tea.id}")
    assert (app.titles(STARRED), reader.titles("saved=true")) == (set(), ["Green"])


def test_an_article_that_two_blogs_carry_is_in_the_reading_list_once(app, member):
    first, second = (member().publish(item("Shared", text="The very same words.")) for _ in range(2))
    assert app.ids() == [first.posts[0].pk]
    assert app.titles(f"feed/{second.id}") == {"Shared"}


def test_a_blog_that_asks_for_excerpts_only_is_not_given_whole(app, staff, member):
    blog = member().publish(item("Long", text="<p>" + "A word or two. " * 200 + "The ending.</p>"))
    assert "The ending" in app.items(app.ids())[0]["summary"]["content"]
    staff.expect(200, "PATCH", f"blogs/{blog.id}/", {"excerpt_only": True})
    assert "The ending" not in app.items(app.ids())[0]["summary"]["content"]


def test_an_answer_that_would_be_too_large_continues(app, tea, rain, monkeypatch):
    monkeypatch.setattr(items, "MAX_ITEMS_BYTES", 1)
    for method, path in (("POST", "stream/items/contents"), ("GET", "stream/contents")):
        pages = [app.call(method, path, i=app.ids()).json()]
        while "continuation" in pages[-1]:
            pages.append(app.call(method, path, i=app.ids(), c=pages[-1]["continuation"]).json())
        assert [[sent["title"] for sent in page["items"]] for page in pages] == [["Monsoon"], ["Green"], ["Black"]]


def test_unread_posts_are_counted_by_feed_and_by_folder(app, tea, rain):
    app.write("edit-tag", i=tea.post("Green").pk, a=READ)
    counts = {row["id"]: row["count"] for row in app.get("unread-count")["unreadcounts"]}
    assert counts == {READING_LIST: 2, f"feed/{tea.id}": 1, "user/-/label/Food, drink／තේ": 1, f"feed/{rain.id}": 1}
