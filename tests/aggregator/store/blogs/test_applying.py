import json

import pytest

from aggregator.intake.joining.adding import add_listed
from aggregator.intake.joining.submissions import submit
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Post
from aggregator.rules.blogrolls.results import ListedBlog
from aggregator.store.blogs import editing
from aggregator.store.changelog.recording import current_log
from tests.support.commands import command
from tests.support.sites import Reply, item, rss

NAMES = ("ann", "bo", "cy", "di", "ed")


@pytest.fixture
def listed(db, site):
    for name in NAMES:
        site.pages[f"/{name}"] = rss(item(f"Tea by {name}"), item(f"Rain by {name}"), name=f"Feed of {name}")
    return [{"id": name, "name": name.title(), "feed": f"{site.url}/{name}"} for name in NAMES]


@pytest.fixture
def apply(tmp_path):
    def run(records, *options, fails=False):
        (tmp_path / "list").write_text(records if isinstance(records, str) else json.dumps(records))
        return command("apply", tmp_path / "list", *options, fails=fails)

    return run


@pytest.fixture
def applied(listed, apply):
    assert "5 added" in apply(listed)
    assert poll_due() == 5
    return listed


def statuses():
    return dict(Blog.objects.values_list("name", "status"))


def test_applying_twice_changes_nothing(applied, apply):
    head = current_log().head
    assert apply(applied) == "0 added, 0 changed, 0 hidden, 5 unchanged\n"
    assert current_log().head == head


def test_what_the_list_says_holds_what_it_stops_saying_goes_and_the_rest_is_left(applied, apply, api):
    ann = Blog.objects.get(name="Ann")
    said = {"name": "Annie", "nick": "an", "tags": ["Hills"], "filter": "Tea", "disabled": True}
    assert "~ Ann: name “Ann” -> “Annie”" in apply([applied[0] | said, *applied[1:]])
    editing.edit(ann.pk, name="An admin's idea", description="Also an admin's")
    apply([applied[0] | said, *applied[1:]])
    shown = ("name", "handle", "groups", "status", "post_count", "description")
    assert list(map(api.get(f"blogs/{ann.pk}/").get, shown)) == [
        "Annie",
        "an",
        ["Hills"],
        "paused",
        1,
        "Also an admin's",
    ]
    apply([{"feed": ann.feed_url}, *applied[1:]])
    assert list(map(api.get(f"blogs/{ann.pk}/").get, shown)) == ["Feed of ann", "", [], "active", 2, "Also an admin's"]
    assert poll_due() == 1


def test_a_blog_that_is_switched_off_from_the_start_is_never_polled(listed, apply):
    apply([listed[0] | {"is_active": False}])
    assert statuses() == {"Ann": "paused"}
    assert poll_due() == 0


@pytest.mark.parametrize("changed", [{"name": "Annie"}, {"id": None}], ids=["by key", "by name"])
def test_a_changed_address_is_followed_with_its_posts(applied, apply, site, changed):
    site.pages["/moved"] = site.pages["/ann"]
    ann = Blog.objects.get(name="Ann")
    assert "0 added, 1 changed, 0 hidden" in apply([applied[0] | changed | {"feed": f"{site.url}/moved"}, *applied[1:]])
    assert poll_due() == 1
    ann.refresh_from_db()
    assert ann.feed_url == f"{site.url}/moved"
    assert ann.post_count == 2
    assert Post.objects.count() == 10
    apply(applied)
    assert Blog.objects.get(pk=ann.pk).feed_url == f"{site.url}/ann"


def test_a_member_who_asked_to_join_from_their_new_address_moves_there(applied, apply, site, api):
    request = submit(f"{site.url}/moved")
    ann = Blog.objects.get(name="Ann").pk
    assert "0 added, 1 changed, 0 hidden" in apply([applied[0] | {"feed": request.url}, *applied[1:]])
    assert Blog.objects.get(feed_url=request.url).pk == ann
    assert api.get(f"submissions/{request.key}/")["blog"] == ann


def test_a_newcomers_address_that_was_put_under_a_members_key_is_sorted_out(applied, apply, site):
    site.pages["/flo"] = rss(item("By Flo"), name="Flo")
    ann = Blog.objects.get(name="Ann").pk
    apply([applied[0] | {"feed": f"{site.url}/flo"}, *applied[1:]])
    poll_due()
    for _ in range(2):
        apply([{"id": "flo", "name": "Flo", "feed": f"{site.url}/flo"}, *applied])
    poll_due()
    assert sorted(Post.objects.public().filter(blog=ann).values_list("title", flat=True)) == [
        "Rain by ann",
        "Tea by ann",
    ]
    assert Post.objects.public().get(title="By Flo").blog.name == "Flo"


def test_a_feed_that_has_redirected_is_not_moved_back_nor_doubled(applied, apply, site):
    site.pages["/moved"] = site.pages["/ann"]
    site.pages["/ann"] = Reply(status=301, headers={"Location": "/moved"})
    editing.edit(Blog.objects.get(name="Ann").pk, status="paused")
    editing.edit(Blog.objects.get(name="Ann").pk, status="active")
    poll_due()
    assert Blog.objects.get(name="Ann").feed_url == f"{site.url}/moved"
    assert "5 unchanged" in apply(applied)
    assert "another address of Ann" in apply([*applied, {"feed": f"{site.url}/moved", "name": "Ann"}])


def test_a_blog_that_leaves_the_list_is_hidden_and_returns_whole(applied, apply, member, api):
    member().publish(item("By hand"))
    before = api.everything("posts/")
    assert "- Ann" in apply(applied[1:])
    assert statuses()["Ann"] == "hidden"
    assert len(api.titles()) == 9
    assert "which had been hidden" in apply(applied)
    assert api.everything("posts/") == before


def test_the_list_brings_back_no_blog_that_an_admin_hid(applied, apply):
    ann = Blog.objects.get(name="Ann").pk
    bo = Blog.objects.get(name="Bo").pk
    editing.edit(bo, status="hidden")
    assert "Bo stays hidden" in apply(applied)
    apply(applied[2:], "--force")
    editing.edit(ann, status="active")
    editing.edit(ann, status="hidden")
    apply(applied)
    assert statuses()["Ann"] == "hidden"
    assert statuses()["Bo"] == "hidden"


def test_listing_a_blog_answers_its_request_to_join(listed, apply, api):
    request = submit(listed[0]["feed"])
    apply([listed[0] | {"paused": True}])
    assert statuses() == {"Ann": "paused"}
    assert api.get(f"submissions/{request.key}/")["status"] == "approved"


def test_dropping_more_than_a_fifth_takes_force(applied, apply):
    shorter = [applied[2] | {"name": "Cyril"}, *applied[3:]]
    before = statuses()
    assert "2 of the list's 5" in apply(shorter, fails=True)
    assert "needs --force" in apply(shorter, "--dry-run")
    assert statuses() == before
    assert "1 changed, 2 hidden" in apply(shorter, "--force")


def test_an_unreadable_list_changes_nothing(applied, apply, site):
    head = current_log().head
    cut_off = f'<opml><body><outline xmlUrl="{site.url}/new"/><outl'
    for text in ("", json.dumps(applied)[:-9], cut_off, [applied[0] | {"exclude": "("}, {"feed": f"{site.url}/new"}]):
        apply(text, "--force", fails=True)
    assert current_log().head == head


def test_a_mistyped_entry_does_not_hide_its_blog(applied, apply):
    assert "skipped entry 1" in apply([applied[0] | {"feed": "htp:/ann"}, *applied[1:]])
    assert set(statuses().values()) == {"active"}


def test_a_dry_run_tries_new_feeds_and_fails_only_for_a_new_one_that_is_broken(applied, apply, site):
    junk = {"feed": "no address"}
    apply([*applied, junk])
    del site.pages["/ann"]
    site.pages["/new"] = rss(item("On tea"), item("On cats"))
    site.pages["/home"] = '<html><link rel="alternate" type="application/rss+xml" href="/new">'
    head = current_log().head
    new = {"feed": f"{site.url}/home", "name": "Flo", "filter": "tea"}
    site.requests.clear()
    changed = [applied[0] | {"filter": "x"}, *applied[1:], junk, new, {"feed": f"{site.url}/off", "disabled": True}]
    printed = apply(changed, "--dry-run")
    assert "+ Flo" in printed
    assert "1 of its 2 entries would be kept\n  kept: On tea\n" in printed
    assert "left out: On cats (It does not match the blog's filter: tea)" in printed
    assert "/ann is broken" in printed
    assert {seen.path for seen in site.requests} == {"/ann", "/home", "/new"}
    assert "404" in apply([*applied, {"feed": f"{site.url}/none"}], "--dry-run", fails=True)
    assert "entry 6" in apply([*applied, {"feed": "htp:/x"}], "--dry-run", fails=True)
    assert current_log().head == head
    assert Blog.objects.count() == 5


@pytest.mark.parametrize("form", ["opml", "yaml"])
def test_an_export_is_applied_with_no_change(applied, apply, member, staff, form):
    apply(
        [
            applied[0] | {"filter": "Tea\n\\w ", "only_tags": ["a"], "paused": True, "face": "https://a.example/a"},
            *applied[1:],
        ]
    )
    odd = member(path="/odd?token=1").publish(
        name="me@mail.example & <co>", head="<description>A &lt;3 B</description>"
    )
    editing.edit(odd.id, groups=["Hills, and dales", "Tea"], excerpt_only=True, handle="o", description="long " * 300)
    head = current_log().head
    before = staff.everything("blogs/")
    exported = command("export", "--format", form)
    assert apply(exported).endswith("0 added, 0 changed, 0 hidden, 6 unchanged\n")
    assert current_log().head == head
    assert staff.everything("blogs/") == before
    assert command("export", "--format", form) == exported


@pytest.mark.parametrize("form", ["opml", "yaml"])
def test_an_export_of_over_ten_megabytes_is_imported_as_it_was(db, tmp_path, form):
    def listed(n):
        details = {
            "description": "ගමන" * 90,
            "url": f"https://{n}.example/{'a' * 1900}",
            "paused": True if n % 250 == 0 else None,
        }
        return ListedBlog(f"https://{n}.example/{'f' * 1900}", f"Blog {n}", groups=("Tea", f"Hill {n % 3}"), **details)

    count = 1200 if form == "opml" else 2400
    assert add_listed(map(listed, [*range(count), 5])) == count
    exported = command("export", "--format", form)
    (tmp_path / "list").write_text(exported)
    assert len(exported.encode()) > 10 * 2**20
    Blog.objects.all().delete()
    assert f"{count} added, 0 already here, 0 skipped" in command("add", tmp_path / "list")
    assert command("export", "--format", form) == exported
