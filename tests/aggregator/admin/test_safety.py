import pytest

from aggregator.admin import site as admin_site
from aggregator.models import Blog, Category, Change, Delivery, Group, Poll, Post, Submission, Webhook
from tests.support.blogs import set_fields
from tests.support.gateway import GatewayClient
from tests.support.sites import item

MARKUP = '"><img src=x onerror=alert(1)>'


def test_the_admin_passes_djangos_checks():
    assert admin_site.check(None) == []


def test_text_from_feeds_stays_text_on_every_page(admin, submitted, held, failed_delivery):
    submission = submitted()
    set_fields(
        Blog.objects.all(), **dict.fromkeys(["name", "description", "last_error", "moved_to", "language"], MARKUP)
    )
    Blog.objects.update(url="javascript:alert(1)", feed_url=f"https://a.example/{MARKUP}")
    Post.objects.update(**dict.fromkeys(["title", "author", "excerpt", "content_html"], MARKUP), tags=[MARKUP])
    Post.objects.update(url="javascript:alert(1)")
    Poll.objects.update(detail=MARKUP, entries=[{"action": "skipped", "why": MARKUP, "post": None, "title": MARKUP}])
    Submission.objects.update(url=MARKUP, contact=MARKUP)
    Delivery.objects.update(last_result=MARKUP)
    Webhook.objects.update(url=MARKUP)
    Group.objects.create(name=MARKUP, key=MARKUP).blogs.add(held.id)
    paths = ["/admin/", "blog/", "post/", f"post/?blog={held.id}", "submission/", "delivery/", "webhook/"]
    paths += [f"blog/{held.id}/{page}/" for page in ("change", "delete", "history")]
    paths += [f"post/{Post.objects.first().pk}/change/", f"submission/{submission.pk}/change/"]
    pages = [admin.call(path) for path in [*paths, f"delivery/{failed_delivery.pk}/change/"]]
    for page in [*pages, admin.call(f"blog/{held.id}/do/release/", {})]:
        assert "&lt;img src=x" in page.text, page.request
        assert "<img src=x" not in page.text, page.request
        assert 'href="javascript' not in page.text, page.request
        assert "default-src 'self'" in page["Content-Security-Policy"]


def writes(blog, submission):
    post = blog.post("One").pk
    category = Category.objects.first().pk
    return [
        *("blog/add/", "blog/import/", f"blog/{blog.id}/change/", f"blog/{blog.id}/delete/"),
        *(f"blog/{blog.id}/do/{action}/" for action in ("hide", "poll_now", "delete")),
        *(f"post/{post}/do/hide/", f"submission/{submission.pk}/do/approve/"),
        *("category/add/", f"category/{category}/change/", f"category/{category}/delete/"),
    ]


@pytest.mark.parametrize("why", ["viewer", "mirror"])
def test_a_viewer_or_a_mirrors_admin_can_look_and_not_touch(admin, admin_who_may, blog, submitted, settings, why):
    paths = writes(blog.publish(item("One")), submitted())
    head = Change.objects.latest("pk")
    if why == "mirror":
        settings.UPSTREAM = "https://upstream.example"
    else:
        admin = admin_who_may("view_blog", "view_post", "view_submission", "view_category")
    assert {admin.call(path, {"post": "yes"}).status_code for path in paths} == {403}
    admin.bulk("blog/", "hide", [blog.id])
    assert Change.objects.latest("pk") == head
    for path in ["/admin/", f"blog/{blog.id}/change/", f"post/{blog.post('One').pk}/change/", "category/"]:
        assert "/do/" not in admin.get(path)


def test_staff_see_only_what_they_are_permitted_to(admin_who_may, submitted):
    submission = submitted()
    admin = admin_who_may()
    assert "Newcomer" not in admin.get("/admin/")
    paths = ["blog/", "blog/export/", f"blog/{submission.blog_id}/change/", f"submission/{submission.pk}/change/"]
    assert {admin.call(path).status_code for path in [*paths, "stafftoken/add/"]} == {403}


def test_changing_a_blog_does_not_permit_removing_it(admin_who_may, blog):
    admin = admin_who_may("change_blog")
    admin.bulk("blog/", "delete", [blog.id], post="yes")
    admin.bulk("blog/", "pause", [blog.id])
    assert blog.row.status == "paused"


def test_a_stranger_is_sent_to_the_login_page(client, blog):
    for path in ["export/", "import/", f"{blog.id}/do/hide/"]:
        assert client.post(f"/admin/aggregator/blog/{path}").url.startswith("/admin/login/")


def test_an_action_needs_a_csrf_token(admin_user, blog):
    client = GatewayClient(enforce_csrf_checks=True)
    client.force_login(admin_user)
    assert client.post(f"/admin/aggregator/blog/{blog.id}/do/hide/").status_code == 403
