"""A site with a public address answers under any name, and no name gets into an answer."""

import pytest

from tests.support.sites import item

PUBLIC = "https://blogs.example.org"
OTHER_HOSTS = ["10.0.0.7:8000", "[fd00::7]:8000", "web", "blogwire_web_1:8000", "stranger.example", ""]


@pytest.fixture
def public(settings):
    settings.PUBLIC_URL = PUBLIC
    settings.ALLOWED_HOSTS = ["blogs.example.org", "localhost", "testserver"]


@pytest.mark.parametrize("host", OTHER_HOSTS)
@pytest.mark.parametrize("path", ["/healthz", "/metrics", "/api/v1/webhooks/"])
def test_monitors_and_programs_are_answered_under_any_name(public, client, staff, host, path):
    assert client.get(path, headers={"Host": host, "Authorization": f"Bearer {staff.token}"}).status_code == 200


def test_no_link_redirect_or_cached_page_takes_a_strangers_host(serve, blog, staff):
    blog.publish(item("One"), item("Two"))
    web = serve(BLOGWIRE_PUBLIC_URL=PUBLIC)
    stranger = {"Host": "stranger.example", "X-Forwarded-Host": "stranger.example"}
    for token in (None, staff.token):
        for path in ("/", "posts/?limit=1", "posts.atom", "/api/v1/posts", "docs/"):
            answer = web.call(path, token=token, headers=stranger)
            assert answer.status in (200, 301, 308), path
            assert "stranger" not in f"{answer.headers} {answer.body}", path
    assert web.call("posts/?limit=1").json()["next"].startswith(f"{PUBLIC}/api/v1/posts/?")
    assert web.call("/admin/", headers=stranger).headers["Location"] == f"{PUBLIC}/admin/"


@pytest.mark.parametrize(("host", "status"), [("localhost:8000", 302), ("stranger.example", 403)])
def test_admin_takes_a_login_through_a_tunnel_but_not_from_a_strangers_page(public, client, admin_user, host, status):
    form = {"username": "admin", "password": "password"}
    answer = client.post("/admin/login/", form, headers={"Host": host, "Origin": f"http://{host}"})
    assert answer.status_code == status
