import json
import os
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress
from http.client import HTTPConnection, HTTPSConnection

import pytest

from tests.support.instances import ROOT
from tests.support.servers import eventually, free_port, listens
from tests.support.sites import item

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
HOST = "blogs.example.org"

pytestmark = pytest.mark.skipif(not NGINX or not shutil.which("openssl"), reason="needs nginx and openssl")


def has_ipv6():
    with suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@pytest.fixture
def nginx(serve, tmp_path, cleanup):
    """Runs the example with only its ports and its certificate's folder changed. Gives the two ports, and web."""
    web = serve(BLOGWIRE_PUBLIC_URL=f"https://{HOST}", BLOGWIRE_RATE_LIMIT="5/hour")
    plain, secure, example = free_port(), free_port(), (ROOT / "deploy/nginx.conf").read_text()
    for old, new in {
        "127.0.0.1:8000": f"127.0.0.1:{web.port}",
        "listen 80;": f"listen 127.0.0.1:{plain};",
        "listen 443 ": f"listen 127.0.0.1:{secure} ",
        "listen [::]:80;": f"listen [::1]:{plain};" if has_ipv6() else "",
        "listen [::]:443 ssl http2;": f"listen [::1]:{secure} ssl http2;" if has_ipv6() else "",
        f"/etc/letsencrypt/live/{HOST}": str(tmp_path),
    }.items():
        example = example.replace(old, new)
    folders = "".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders}\n{example} }}"
    )
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test"
    subprocess.run([*certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    process = subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", tmp_path / "error.log"])
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)
    eventually(lambda: listens(secure))
    return plain, secure, web


def test_the_nginx_example_passes_on_streams_the_scheme_and_each_clients_address(
    nginx, blog, other_site, tmp_path, cleanup
):
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    first, second, third, fourth = (other_site().server_address[0] for _ in range(4))

    def get(path, client, **headers):
        connection = HTTPSConnection("127.0.0.1", nginx[1], timeout=30, source_address=(client, 0), context=trust)
        cleanup.callback(connection.close)
        connection.request("GET", path, headers={"Host": HOST, **headers})
        return connection.getresponse()

    claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(6)]
    assert [get("/api/v1/posts/", first, **claim).status for claim in claims] == [200] * 5 + [429]
    assert get("/admin/login/", second).status == 200  # and no redirect to https, which would loop

    stream = get("/api/v1/changes/stream/", third)
    blog.publish(item("Live"))
    events = (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))
    post = next(event["data"] for event in events if event["type"] == "post.created")
    assert (post["title"], post["click_url"]) == ("Live", f"https://{HOST}/go/{post['id']}/")

    for old_address, root in {
        "atom.xml?x=1": b"<feed",
        "rss20.xml": b"<rss",
        "rss10.xml": b"<rss",
        "opml.xml": b"<opml",
    }.items():
        assert root in (body := get(f"/{old_address}", fourth).read()) and blog.url.encode() in body

    cleanup.callback((plain := HTTPConnection("::1" if has_ipv6() else "127.0.0.1", nginx[0])).close)
    plain.request("GET", "/admin/")
    assert plain.getresponse().headers["Location"] == f"https://{HOST}/admin/"

    nginx[2].kill()
    assert get("/api/v1/lists/private.atom", second).status == 502
    assert (tmp_path / "error.log").read_text() == ""
