from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from aggregator.core import outbound
from aggregator.models import Blog, Change, Platform, Post, Subscription
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.store.blogs.editing import edit
from tests.support.sites import Reply, ago, item, rss

SOON = timezone.now() + timedelta(hours=5)


def edit_form(admin, blog, **changes):
    shown = admin.call(f"blog/{blog.id}/change/").context["form"].initial
    return {**shown, **{f"initial-{name}": value for name, value in shown.items()}, **changes}


def test_a_pasted_address_adds_its_blog_and_is_fetched_outside_any_transaction(admin, site, monkeypatch):
    site.pages |= {"/": '<html><link rel="alternate" type="application/rss+xml" href="/f">', "/f": rss(name="Kite")}
    depths = set()
    start = outbound.start

    def record_depth_and_start(request):
        depths.add(len(connection.atomic_blocks))
        return start(request)

    monkeypatch.setattr(outbound, "start", record_depth_and_start)
    assert "Added “Kite”" in admin.post("blog/add/", {"url": site.url})
    assert depths == {len(connection.atomic_blocks)}
    assert "“Kite” is already here" in admin.post("blog/add/", {"url": site.url + "/f"})
    assert Blog.objects.get().feed_url == site.url + "/f"


def test_an_address_with_no_feed_is_an_error_on_the_form(admin, site):
    assert "404" in admin.call("blog/add/", {"url": site.url}).context["form"].errors["url"][0]
    assert not Blog.objects.exists()


def test_an_import_reports_each_skipped_line_and_an_export_gives_the_blogs_back(admin):
    lines = b"https://a.example/feed\nftp://b.example/\nhttps://c.example/feed\nmailto:d"
    page = admin.post("blog/import/", {"file": SimpleUploadedFile("blogs.txt", lines)})
    assert "2 added, 0 already here, 2 skipped" in page
    assert "line 2" in page.lower()
    assert "line 4" in page.lower()
    exported = read_list(admin.call("blog/export/").content).blogs
    assert [blog.feed_url for blog in exported] == ["https://a.example/feed", "https://c.example/feed"]


def test_an_export_has_each_public_blog_once_with_all_its_groups(admin, member):
    blog = member(groups=["Travel", "Food"])
    edit(member().id, status="hidden")
    [exported] = read_list(admin.call("blog/export/").content).blogs
    assert exported.feed_url == blog.url
    assert exported.groups == ("Food", "Travel")


def test_a_file_that_is_no_list_is_an_error_on_the_form(admin):
    assert "not a list of blogs" in admin.post("blog/import/", {"file": SimpleUploadedFile("a", b"<html></html>")})


def test_an_edit_is_recorded_and_keeps_what_a_poll_stored_while_the_page_was_open(admin, blog):
    form = edit_form(admin, blog.publish(item("One")), groups="Travel\r\nකවි")
    blog.publish(item("One"), name="Renamed by its author")
    head = Change.objects.latest("pk").pk
    admin.post(f"blog/{blog.id}/change/", form)
    assert blog.row.name == "Renamed by its author"
    assert blog.row.chosen == []
    assert [group.name for group in blog.row.groups.all()] == ["Travel", "කවි"]
    assert [change.type for change in Change.objects.filter(pk__gt=head)] == ["blog.updated"]


def test_a_refused_edit_is_an_error_on_its_field(admin, member):
    blog = member()
    other = member()
    for field, value in [("feed_url", other.url), ("url", "javascript:alert(1)")]:
        response = admin.call(f"blog/{blog.id}/change/", edit_form(admin, blog, **{field: value}))
        assert list(response.context["form"].errors) == [field]
    assert blog.row.feed_url == blog.url
    assert blog.row.url == ""


def test_a_blog_is_paused_resumed_hidden_and_restored(admin, blog):
    blog.publish(item("One"))
    for action, status, titles in [
        ("pause", "paused", ["One"]),
        ("resume", "active", ["One"]),
        ("hide", "hidden", []),
        ("restore", "active", ["One"]),
    ]:
        admin.post(f"blog/{blog.id}/do/{action}/")
        assert blog.row.status == status
        assert blog.titles == titles
    assert "Restore" in admin.get(f"blog/{blog.id}/history/")


def test_following_a_link_to_an_action_only_asks(admin, blog):
    assert "?</h1>" in admin.get(f"blog/{blog.id}/do/hide/?post=yes")
    assert blog.row.status == "active"


def test_poll_now_passes_over_blogs_that_are_not_polled(admin, member):
    blog = member().publish()
    paused = member()
    edit(paused.id, status="paused")
    assert "does not apply" in admin.bulk("blog/", "poll_now", [blog.id, paused.id])
    assert blog.row.queue.state == "ordered"
    assert paused.row.queue.due_at is None


@pytest.mark.parametrize("in_bulk", [False, True])
def test_removal_asks_first_and_is_recorded(admin, blog, in_bulk):
    blog.publish(item("One"))
    path = "blog/"
    data = {"action": "delete", "_selected_action": blog.id}
    path = path if in_bulk else f"blog/{blog.id}/delete/"
    assert "(1 post)" in admin.post(path, data)
    assert Blog.objects.exists()
    admin.post(path, {**data, "post": "yes"})
    assert not Post.objects.exists()
    assert [change.type for change in Change.objects.order_by("pk")][-2:] == ["post.removed", "blog.removed"]
    assert "no longer here" in admin.get(f"blog/{blog.id}/change/")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "so the next poll comes after about"),
        ({"last_polled_at": None}, "not been polled yet"),
        ({"status": "paused"}, "A paused blog is not polled"),
        ({"status": "gone"}, "once a month"),
        ({"failures": 3}, "The last 3 polls failed"),
        ({"state": "ordered"}, "head of the queue"),
        ({"state": "requested"}, "asked for a refresh"),
        ({"state": "leased", "lease_ends_at": SOON}, "polling it now"),
        ({"state": "leased", "lease_ends_at": ago(minutes=1)}, "did not finish"),
        ({"state": "waiting"}, "waits in the queue: blogs on 127.0.0.1"),
        ({"state": "isolated"}, "polled alone"),
        ({"retry_after": SOON}, "Retry-After"),
        ({"pushed_until": SOON}, "WebSub hub pushes"),
    ],
)
def test_a_blogs_page_says_why_its_next_poll_is_when_it_is(admin, blog, fields, words):
    blog.publish(item("One", date=ago(days=1)))
    blog.set(**fields)
    assert words in admin.get(f"blog/{blog.id}/change/")


def test_a_blogs_page_names_a_resting_platform_and_an_unused_hub(admin, blog):
    Platform.objects.create(name="127.0.0.1", rests_until=SOON)
    Subscription.objects.create(blog_id=blog.id, request_at=SOON)
    page = admin.get(f"blog/{blog.id}/change/")
    assert "asked for a rest" in page
    assert "needs BLOGWIRE_PUBLIC_URL" in page


def test_a_blogs_page_shows_its_last_polls(admin, blog):
    blog.publish(item("One", date=ago())).answer(Reply(status=410))
    response = admin.call(f"blog/{blog.id}/change/")
    assert [poll.result for poll in response.context["polls"]] == ["failed", "changed"]
    assert "gone for good" in response.text
    assert "Added:" in response.text


def test_blogs_are_found_by_part_of_a_word_by_address_and_by_filter(admin, member):
    lake = member(groups=["Poets"]).publish(name="Café by the Lake", site="https://lake.example/")
    member().publish(name="කොළඹ සටහන්").answer(Reply(status=500))
    for query in ["q=cafe+LAK", f"q={lake.url}", "q=https://www.lake.example/a-post", "group=poets"]:
        assert admin.listed(f"blog/?{query}") == ["Café by the Lake"]
    assert admin.listed("blog/?q=කොළඹ") == ["කොළඹ සටහන්"]
    assert admin.listed("blog/?trouble=failing") == ["කොළඹ සටහන්"]
    for query in ["q=http://[", "q=%25", "language=xx", "group=%00", "trouble=other"]:
        assert admin.listed(f"blog/?{query}") == []
