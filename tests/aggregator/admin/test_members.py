from django.utils import timezone

from aggregator.models import Ownership, Reader
from aggregator.store.blogs import editing
from aggregator.store.posts import blog_work
from tests.support.sites import Reply, ago, item

ITEMS = (item("On tea"), item("On cats"), item("On dogs"))


def test_a_blogs_rules_are_previewed_before_they_are_saved(admin, blog):
    editing.edit(blog.publish(*ITEMS).id, exclude="dogs")
    path = f"blog/{blog.id}/change/"
    typed = {"feed_url": blog.url, "initial-feed_url": blog.url, "filter": "tea|dogs", "initial-exclude": "dogs"}
    assert "2 would show. 1 would leave, and 1 would return" in admin.post(path, typed)
    assert blog.titles == ["On tea", "On cats"]
    page = admin.post(path, typed | {"rules_previewed": "yes"})
    assert blog.titles == ["On tea", "On dogs"]
    assert "It does not match the blog's filter: tea|dogs" in page
    assert admin.listed("post/?state=filtered") == ["On cats"]
    assert "blog's filter" in admin.get(f"post/{blog.post('On cats').pk}/change/")
    assert "“(” is not a pattern" in admin.post(path, typed | {"filter": "(", "rules_previewed": "yes"})


def test_the_sites_rules_are_previewed_too_and_only_by_those_who_may(admin, admin_who_may, blog):
    blog.publish(*ITEMS)
    assert "It matches the site's exclude." in admin.post("sitefilter/", {"exclude": "cats\r\ndogs"})
    assert admin_who_may("view_sitefilter").call("sitefilter/", {"rules_previewed": "yes"}).status_code == 403
    assert "cats\ndogs" in admin.post("sitefilter/", {"exclude": "cats\r\ndogs", "rules_previewed": "yes"})
    blog_work.finish()
    assert blog.titles == ["On tea"]


def test_an_owners_move_is_accepted_or_declined_on_the_dashboard(admin, blog, reader):
    def ask():
        Ownership.objects.update_or_create(
            reader=Reader.objects.get(),
            blog_id=blog.id,
            defaults={"verified_at": timezone.now(), "wanted_feed_url": "https://new.example/feed"},
        )
        assert "to https://new.example/feed" in admin.get("/admin/")

    ask()
    admin.post(f"blog/{blog.id}/do/decline_move/")
    assert blog.row.feed_url == blog.url
    assert "new.example" not in admin.get("/admin/")
    ask()
    admin.post(f"blog/{blog.id}/do/accept_move/")
    assert blog.row.feed_url == "https://new.example/feed"
    assert Ownership.objects.get().verified_at is None


def test_whoever_asked_to_join_is_told_why_they_were_refused(admin, submitted, api, member):
    request = submitted()
    broken = member().set(status="pending")
    assert "Whoever asked is told this" in admin.post(f"submission/{request.pk}/do/refuse/")
    admin.post(f"submission/{request.pk}/do/refuse/", {"post": "yes", "answer": "Not about <tea>."})
    answer = api.get(f"submissions/{request.key}/")
    assert answer["status"] == "refused"
    assert answer["reason"] == "Not about <tea>."
    assert answer["found"] is None
    status_url = api.post("submissions/", {"url": broken.poll().url})["status_url"]
    admin.post(f"submission/{broken.row.submissions.get().pk}/do/refuse/", {"post": "yes"})
    assert api.get(status_url)["reason"] == "The server answered 404 Not Found."


def test_a_request_for_a_hidden_blog_tells_nothing_of_it(blog, api):
    editing.edit(blog.publish(*ITEMS).id, status="hidden")
    assert api.post("submissions/", {"url": blog.url})["found"] is None


def test_blogs_are_listed_by_how_long_they_have_been_broken_or_silent(admin, member):
    for name, days, broken in (("Lively", 1, 0), ("Quiet", 400, 2), ("Dead", 2000, 90), ("Empty", 0, 0)):
        items = [item(name, date=ago(days=days))] if days else []
        blog = member(name=name).publish(*items)
        if broken:
            blog.answer(Reply(status=500)).set(failing_since=ago(days=broken))
    assert admin.listed("blog/?o=6")[:2] == ["Dead", "Quiet"]
    assert admin.listed("blog/?o=5") == ["Empty", "Dead", "Quiet", "Lively"]
    assert [admin.listed(f"blog/?silent={span}") for span in ("1", "3", "always")] == [
        ["Dead", "Quiet"],
        ["Dead"],
        ["Empty"],
    ]
