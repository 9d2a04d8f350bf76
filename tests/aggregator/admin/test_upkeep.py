"""Tests the admin's groups, categories, users, keys and webhooks, and the pages that report a refusal."""

from importlib import import_module

from django.apps import apps
from django.contrib.auth import models as auth

from aggregator.intake.joining.submissions import submit
from aggregator.models import Announcer, Category, Change, Group, StaffToken, Submission, Webhook
from aggregator.store.blogs import editing
from tests.support.gateway import GatewayClient
from tests.support.sites import item


def test_the_group_filter_offers_every_group_that_has_a_blog(admin, blog):
    editing.edit(blog.id, groups=["Emptied"])
    editing.edit(blog.id, groups=[f"Group {n}" for n in range(40)])
    page = admin.get("blog/")
    assert page.count("?group=group") == 40
    assert "Emptied" not in page


def test_a_group_is_respelt_merged_and_deleted_and_its_blogs_are_logged(admin, member, api):
    first = member(groups=["hil country"])
    second = member(groups=["Tea"])

    def groups_after(path, key, **form):
        head = Change.objects.latest("pk").pk
        admin.post(f"group/{Group.objects.get(key=key).pk}/{path}/", form)
        assert Change.objects.filter(pk__gt=head, type="blog.updated")
        return [api.get(f"blogs/{blog.id}/")["groups"] for blog in (first, second)]

    assert groups_after("change", "hil country", name="Hill Country") == [["Hill Country"], ["Tea"]]
    assert groups_after("change", "tea", name="hill-country") == [["Hill Country"]] * 2
    assert "2 blogs" in admin.get("group/")
    assert "needs a letter" in admin.post(f"group/{Group.objects.get().pk}/change/", {"name": "- -"})
    assert groups_after("delete", "hill country", post="yes") == [[], []]


def test_posts_are_filtered_by_category_and_categories_are_counted(admin, blog):
    Category.objects.create(slug="kites", name="Kites", rules="kite")
    blog.publish(item("Up", tags=["Kite"]), item("Down"))
    assert admin.listed("post/?category=kites") == ["Up"]
    assert ">1 post<" in admin.get("category/")


def test_two_requests_for_one_blog_are_one_decision_and_refusing_asks_first(admin, submitted):
    first = submitted()
    _ = submitted()
    assert len(admin.listed("submission/")) == 1
    assert admin.get("/admin/").count("/do/refuse/") == 1
    assert "every request" in admin.post(f"submission/{first.pk}/do/refuse/")
    assert Submission.objects.get(pk=first.pk).blog
    admin.post(f"submission/{first.pk}/do/refuse/", {"post": "yes"})
    assert [submission.status for submission in Submission.objects.all()] == ["refused"] * 2


def test_a_request_cannot_bring_back_a_hidden_blog_without_a_warning(admin, blog):
    editing.edit(blog.id, status="hidden")
    request = submit(blog.url)
    page = admin.get("/admin/")
    assert "hid this blog earlier" in page
    assert "/do/approve/" not in page
    admin.post(f"submission/{request.pk}/do/approve/")
    assert "hid this blog earlier" in admin.post(f"submission/{request.pk}/do/restore/")
    assert blog.row.status == "hidden"


def test_nothing_is_promised_for_a_webhook_that_is_switched_off(admin, failed_delivery):
    Webhook.objects.update(active=False)
    assert "1 webhook is switched off" in admin.get("/admin/")
    for path in (
        f"delivery/{failed_delivery.pk}/do/send_again/",
        f"webhook/{failed_delivery.webhook_id}/do/send_failed_again/",
    ):
        page = admin.post(path)
        assert "Switch it on first" in page
        assert "will be sent again" not in page
    admin.post(f"webhook/{failed_delivery.webhook_id}/do/switch_on/")
    assert "will be sent again" in admin.post(f"delivery/{failed_delivery.pk}/do/send_again/")


def test_sending_a_keys_form_twice_issues_one(admin):
    assert "bw_" in admin.post("stafftoken/add/", {"name": "Mine"})
    assert "issued already" in admin.post("stafftoken/add/", {"name": "Mine"})
    assert StaffToken.objects.count() == 1


def test_a_new_user_can_log_in_and_moderate_and_no_more(admin, held):
    # An earlier test that commits may have emptied the table.
    import_module("aggregator.migrations.0008_trusted_front_page").add_moderator_group(apps, None)
    offered = admin.call("/admin/auth/user/add/").context["adminform"].form.initial["groups"]
    form = {
        "username": "ann",
        "password1": "a long secret",
        "password2": "a long secret",
        "groups": [group.pk for group in offered],
    }
    admin.post("/admin/auth/user/add/", form)
    ann = GatewayClient()
    ann.post("/admin/login/", {"username": "ann", "password": "a long secret"})
    ann.post(f"/admin/aggregator/blog/{held.id}/do/release/")
    assert held.row.status == "active"
    assert auth.User.objects.get(username="ann").groups.get().name == "Moderator"
    for path in ("auth/user/", "aggregator/stafftoken/add/", f"aggregator/blog/{held.id}/delete/"):
        assert ann.get(f"/admin/{path}").status_code == 403


def test_an_empty_dashboard_gives_a_first_step(admin, member):
    assert "Add your first blog" in admin.get("/admin/")
    assert member()
    assert "Add your first blog" not in admin.get("/admin/")


def test_a_refusal_is_a_page_for_a_person_and_json_for_a_program(admin, client):
    too_large = admin.client.post("/admin/aggregator/blog/import/", b"x" * 12_000_000, "text/plain")
    mistyped = [admin.call("/admin/aggregator/blgo/"), client.get("/admn/", headers={"Accept": "text/html,*/*"})]
    assert [(page.status_code, page["Content-Type"][:9]) for page in (too_large, *mistyped)] == [
        (413, "text/html"),
        (404, "text/html"),
        (404, "text/html"),
    ]
    assert "at most 11 MB" in too_large.text
    assert client.get("/admn/")["Content-Type"] == "application/problem+json"


def test_announcers_and_saved_lists_follow_a_renamed_category_and_group(admin, member, reader):
    member(groups=["Hil country"]).publish(item("Mist", tags=["travel"]))
    given = {"category": ["food", "travel"], "group": ["Hil-Country"]}
    saved = reader.post("lists/", {"name": "Trips", "filter": given})
    announcer = Announcer.objects.create(filter=saved["filter"], queued_up_to=0)
    cursor = reader.get("me/sync/")["cursor"]

    category = Category.objects.get(slug="travel")
    admin.post(f"category/{category.pk}/change/", {"name": "Travel", "slug": "trips", "rules": category.rules})
    admin.post(f"group/{Group.objects.get().pk}/change/", {"name": "Hills"})
    expected = {"category": ["food", "trips"], "group": ["hills"]}
    assert Announcer.objects.get(pk=announcer.pk).filter == expected
    assert reader.get(f"me/sync/?since={cursor}")["lists"][0]["filter"] == expected
