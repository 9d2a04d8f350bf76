import json
import ssl
from http.client import HTTPConnection, HTTPSConnection

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.heads import canonical, sitemap_urls
from tests.support.instances import ROOT
from tests.support.nginx import HOST, Nginx, has_ipv6
from tests.support.sites import item


@pytest.mark.deployment
def test_the_nginx_example_passes_on_streams_the_scheme_and_each_clients_address(
    serve, blog, other_site, tmp_path, cleanup
):
    web = serve(BLOGWIRE_PUBLIC_URL=f"https://{HOST}", BLOGWIRE_RATE_LIMIT="5/hour")
    cdn = other_site().server_address[0]
    nginx = Nginx(tmp_path, cleanup)
    nginx.start(web, cdn=cdn)
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    first, second, third, fourth = (other_site().server_address[0] for _ in range(4))

    def get(path, client, **headers):
        connection = HTTPSConnection("127.0.0.1", nginx.secure, timeout=30, source_address=(client, 0), context=trust)
        cleanup.callback(connection.close)
        connection.request("GET", path, headers={"Host": HOST, **headers})
        return connection.getresponse()

    claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(6)]
    assert [get("/api/v1/posts/", first, **claim).status for claim in claims] == [200] * 5 + [429]
    # A CDN adds its visitor's address to whatever that visitor claims.
    visits = [{"X-Forwarded-For": f"192.0.2.{number}, 198.51.100.1"} for number in range(6)]
    assert [get("/api/v1/posts/", cdn, **visit).status for visit in visits] == [200] * 5 + [429]
    assert get("/api/v1/posts/", cdn, **{"X-Forwarded-For": "198.51.100.2"}).status == 200
    assert get("/admin/login/", second).status == 200  # and no redirect to https, which would loop

    stream = get("/api/v1/changes/stream/", third)
    blog.publish(item("Live"))
    events = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
    post = next(event["data"] for event in events if event["type"] == "post.created")
    assert post["title"] == "Live"
    assert post["click_url"] == f"https://{HOST}/go/{post['id']}/"

    for old_address, root in {
        "atom.xml?x=1": b"<feed",
        "rss20.xml": b"<rss",
        "rss10.xml": b"<rss",
        "opml.xml": b"<opml",
    }.items():
        body = get(f"/{old_address}", fourth).read()
        assert root in body
        assert blog.url.encode() in body

    plain = HTTPConnection("::1" if has_ipv6() else "127.0.0.1", nginx.plain)
    cleanup.callback(plain.close)
    plain.request("GET", "/admin/")
    assert plain.getresponse().headers["Location"] == f"https://{HOST}/admin/"

    plain.close()
    challenges = tmp_path / "html/.well-known/acme-challenge"
    challenges.mkdir(parents=True)
    (challenges / "token").write_text("proof")
    plain.request("GET", "/.well-known/acme-challenge/token")
    assert plain.getresponse().read() == b"proof"

    web.kill()
    assert get("/api/v1/lists/private.atom", second).status == 502
    assert (tmp_path / "error.log").read_text() == ""


@pytest.mark.deployment
def test_the_nginx_example_puts_the_site_at_the_root_unless_the_folder_has_a_front_end(serve, blog, tmp_path, cleanup):
    home = f"https://{HOST}/"
    blog.publish(item("Rain", date="2020-03-20T08:00:00"))
    web = serve(BLOGWIRE_PUBLIC_URL=f"https://{HOST}", BLOGWIRE_SITE_URL=home)
    own = tmp_path / "own"
    own.mkdir()
    nginx = Nginx(tmp_path, cleanup)
    nginx.start(web, own)
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    connection = HTTPSConnection("127.0.0.1", nginx.secure, timeout=30, context=trust)
    cleanup.callback(connection.close)

    def get(path, status=200):
        connection.request("GET", path, headers={"Host": HOST})
        response = connection.getresponse()
        assert response.status == status, path
        return response.read()

    assert f"Sitemap: {home}sitemap.xml" in get("/robots.txt").decode()
    urls = sitemap_urls(get("/sitemap.xml"))
    assert {home, f"{home}?blog={blog.id}"} < set(urls)
    assert [canonical(LexborHTMLParser(get("/" + url.removeprefix(home)))) for url in urls] == urls
    assert canonical(LexborHTMLParser(get("/site/?view=blogs"))) == f"{home}?view=blogs"
    assert b"Rain" in get("/?q=rain")
    assert b"<h1>Not found" in get("/?post=999999", 404)

    folder = ROOT / "clients/web"
    for file in folder.rglob("*.*"):
        if file.is_file() and file.suffix not in (".html", ".LICENSE"):
            assert get(f"/{file.relative_to(folder)}") == file.read_bytes()
    assert b".masthead" in get("/noscript.css")
    for path in ("/api/v1/posts.json", "/static/admin/css/base.css", "/site/main.js", "/healthz"):
        get(path)
    for start in ("", "/", "/api/greader.php"):
        get(f"{start}/reader/api/0/stream/contents/feed/https://blog.example/feed.json", 401)

    for name in ("index.html", "main.js", "robots.txt"):
        (own / name).write_text("Mine")
    assert [get(path) for path in ("/", "/?post=1", "/main.js", "/robots.txt")] == [b"Mine"] * 4
