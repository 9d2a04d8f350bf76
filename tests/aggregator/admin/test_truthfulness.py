"""What the admin says of a blog or a post agrees with what happened to it."""

import re

import pytest
from django.utils import timezone

from aggregator.intake.joining.submissions import submit
from aggregator.models import ListEntry, Ownership, Reader, Submission
from aggregator.models.transitions import Event
from aggregator.operations.moderation import erasing
from aggregator.people.members import owning
from aggregator.store.blogs import editing
from aggregator.store.posts import moderating
from tests.support.gateway import GatewayClient
from tests.support.sites import Reply, ago, item, rss

TEXT = "It rained all week, and the tanks are full again at last."
FRENCH = [item(f"Coque {n}", text="Achetez la coque au meilleur prix, livraison gratuite partout.") for n in range(5)]


@pytest.fixture
def owned(blog, reader):
    Ownership.objects.create(reader=Reader.objects.get(), blog_id=blog.id, verified_at=timezone.now())
    return blog


def why_missing(admin, blog, typed):
    (answer,) = admin.client.get(f"/admin/aggregator/blog/{blog.id}/change/", {"missing": typed}).context["explained"]
    return answer.why


@pytest.mark.parametrize("action", ["hide_posts", "release_posts", "accept_move", "decline_move"])
def test_an_action_that_worked_is_not_also_said_not_to_apply(admin, owned, action):
    old = item("Old", date=ago(days=9), text="We walked to the top of the hill and back again.")
    owned.publish(old).publish(*FRENCH, old)
    Ownership.objects.update(wanted_feed_url="https://new.example/feed")
    response = admin.call(f"blog/{owned.id}/do/{action}/", {})
    assert [message.level_tag for message in response.context["messages"]] == ["success"]


@pytest.mark.parametrize(
    ("title", "typed"),
    [("Ann’s day", "ann's day"), ("Ann's day", "Ann’s"), ("ÉTÉ à Kandy", "été a"), ("Tea – and rain", "tea - and")],
)
def test_a_stored_post_is_found_however_its_title_is_typed(admin, blog, title, typed):
    blog.publish(item(title, "https://blog.example/1"))
    blog.site.pages[blog.path] = rss()
    assert "It is public" in why_missing(admin, blog, typed)


def test_a_poll_is_not_promised_to_bring_in_what_the_rules_keep_out(admin, blog):
    editing.edit(blog.publish(item("Tea")).id, exclude="Cats")
    blog.site.pages[blog.path] = rss(item("Cats"), item("Tea"))
    assert why_missing(admin, blog, "cats").endswith("kept out of view. It matches the blog's exclude: Cats")


def test_a_poll_is_not_promised_to_bring_in_what_it_will_hold(admin, held):
    held.site.pages[held.path] = rss(item("More pills"), name="Pills")
    assert "It will be held" in why_missing(admin, held, "more pills")


def test_an_erased_posts_title_is_not_shown_again(admin, blog):
    erasing.erase(blog.publish(item("Rude words", "https://blog.example/1")).post("Rude words").pk)
    why = why_missing(admin, blog, "rude")
    assert "An admin erased it" in why
    assert "Rude" not in why


def test_a_blog_is_silent_only_if_its_feed_has_brought_nothing(admin, member):
    filtered = member(name="Filtered").publish(item("Cats", date=ago(days=1)), item("Tea", date=ago(days=2000)))
    editing.edit(filtered.id, exclude="Cats")
    member(name="Undated").publish(item("Some day"))
    hidden = member(name="Hidden").publish(item("Rude", date=ago(days=1)))
    moderating.apply_to_post(hidden.post("Rude").pk, Event.HIDE)
    assert [admin.listed(f"blog/?silent={span}") for span in ("1", "3", "always")] == [[], [], []]


def test_a_blog_is_broken_since_the_same_day_until_it_is_read_or_moved(blog, site):
    since = blog.answer(Reply(status=500)).set(failing_since=ago(days=30)).row.health.failing_since
    for event in (Event.PAUSE, Event.RESUME, Event.HIDE, Event.RESTORE):
        editing.decide(blog.id, event)
        assert blog.row.health.failing_since == since
    assert editing.edit(blog.id, feed_url=site.url + "/other").health.failing_since is None


def test_a_waiting_blog_that_is_hidden_and_restored_waits_again(admin, submitted, api):
    request = submitted()
    admin.post(f"blog/{request.blog_id}/do/hide/")
    assert "Asking to join" in admin.post(f"blog/{request.blog_id}/do/restore/?dashboard")
    assert api.get(f"submissions/{request.key}/")["status"] == "pending"


def test_it_waits_again_even_if_its_request_is_no_longer_kept(admin, submitted):
    blog_id = submitted().blog_id
    admin.post(f"blog/{blog_id}/do/hide/")
    Submission.objects.all().delete()
    assert "Asking to join" in admin.post(f"blog/{blog_id}/do/restore/?dashboard")


def test_a_blog_whose_owner_left_is_not_said_to_be_hidden_by_an_admin(admin, owned):
    owning.leave(Reader.objects.get(), owned.id)
    request = submit(owned.url)
    paths = [
        "/admin/",
        f"blog/{owned.id}/change/",
        *(f"submission/{request.pk}/{end}/" for end in ("change", "do/restore")),
    ]
    assert [re.findall("An admin hid|spam|Its owner took", admin.get(path)) for path in paths] == [
        ["Its owner took"]
    ] * 4
    editing.decide(owned.id, Event.RESTORE)
    assert "An admin hid" in admin.post(f"blog/{owned.id}/do/hide/")


def test_nor_is_one_that_left_the_list(admin, blog):
    editing.decide(blog.id, Event.HIDE)
    ListEntry.objects.update_or_create(blog_id=blog.id, defaults={"state": ListEntry.State.DROPPED})
    assert "left the community's list" in admin.get(f"blog/{blog.id}/change/")


def test_a_copy_is_marked_as_one_under_posts(admin, member):
    member().publish(item("Rain", text=TEXT))
    member().publish(item("Rain", text=TEXT))
    assert sorted(re.findall(r'class="badge is-(\w+)"', admin.get("post/"))) == ["copy", "public"]


def test_a_redirect_to_another_members_feed_is_not_offered_for_accepting(admin, member):
    other = member().publish(item("Theirs"))
    member().publish(item("Mine")).answer(Reply(status=301, headers={"Location": other.url}))
    page = admin.get("/admin/")
    assert "another blog's feed here" in page
    assert "Accept redirect" not in page


def test_each_tiers_count_is_the_length_of_its_list(admin, member, submitted):
    member().set(tier="hot")
    editing.decide(member().set(tier="hot").id, Event.HIDE)
    submitted()
    response = admin.call("/admin/")
    links = re.findall(r'href="([^"]+tier__exact=(\w+))"', admin.get("/admin/"))
    assert {tier: len(admin.listed(link)) for link, tier in links} == response.context["tiers"]


def test_a_missing_permission_is_explained_on_a_page(admin_who_may):
    response = admin_who_may("view_post").call("blog/")
    assert response.status_code == 403
    assert "lacks the permission" in response.text


def test_an_expired_form_is_explained_on_a_page(db):
    response = GatewayClient(enforce_csrf_checks=True).post("/admin/login/", {})
    assert response.status_code == 403
    assert "That form has expired" in response.text


def test_a_visitor_who_is_lost_is_not_sent_to_the_admin(db, client):
    page = client.get("/nowhere", headers={"Accept": "text/html"}).text
    assert re.findall(r'<a [^>]*href="([^"]*)"', page) == ["/"]


def test_cancelling_a_preview_of_the_sites_rules_keeps_what_was_typed(admin):
    form = admin.call("sitefilter/", {"exclude": "cats", "cancel": "yes"}).context["form"]
    assert form["exclude"].value() == "cats"
