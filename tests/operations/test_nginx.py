import json
import ssl
from http.client import HTTPConnection, HTTPSConnection

import pytest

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
    assert "graphql" in json.load(get("/", second))  # since the folder holds no front end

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
