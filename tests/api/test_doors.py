"""The addresses that people open, as programs see them. tests/clients/test_doors.py opens them in a browser."""

import pytest

from tests.support.sites import item

PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
BROWSER = {"Accept": PAGE, "Upgrade-Insecure-Requests": "1"}
JAVA = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2"
MINIFLUX = "application/xml, application/atom+xml, application/rss+xml, application/rdf+xml, text/html, */*;q=0.9"


@pytest.mark.parametrize("accept", ["", "*/*", "application/json", JAVA, MINIFLUX])
def test_a_program_gets_no_page(db, client, accept):
    def get(path):
        return client.get(path, headers={"Accept": accept})

    paths = {"posts": "api/v1/posts/", "docs": "api/v1/docs/", "graphql": "graphql/", "admin": "admin/"}
    assert get("/").json() == {name: f"http://testserver/{path}" for name, path in paths.items()}
    assert get("/api/v1/").json().items() > {"name": "Blogwire", **get("/").json()}.items()
    assert get("/graphql/").status_code == 400 and get("/graphql/").json()["errors"]
    assert get("/api/v1/posts.atom")["Content-Type"].startswith("application/atom+xml")


def test_a_feeds_page_is_for_a_person_alone_and_is_never_kept(serve, blog, reader):
    blog.publish(item("&lt;script&gt;Rain"))
    web = serve()
    for path in (
        "posts.rss?language=en,si",
        "posts.json",
        reader.post("lists/", {"name": "A", "filter": {}})["feed_url"],
    ):
        feed = web.call(path)
        page = web.call(path, headers=BROWSER)
        assert b"To subscribe" in page.body and path.rpartition("/")[2].encode() in page.body
        assert page.headers["Cache-Control"] == "private, no-store" and b"<script" not in page.body
        assert web.call(path, headers={"Accept": PAGE}).body == web.call(path).body == feed.body != page.body


def test_a_browser_that_gives_a_query_gets_its_answer(db, client):
    assert client.get("/graphql/?query={__typename}", headers=BROWSER).json() == {"data": {"__typename": "Query"}}


def test_a_beacon_counts_a_click_once(serve, blog):
    web, post = serve(), blog.publish(item("Rain")).posts[0]
    headers = {"User-Agent": "Firefox", "Origin": "https://front.example", "Content-Type": "text/ping"}
    assert [web.call(f"/go/{post.pk}/", b"PING", headers=headers).status for _ in range(2)] == [204, 204]
    assert web.call(f"posts/{post.pk}/").json()["clicks"] == 1
