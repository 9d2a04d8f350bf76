"""Responses that break HTTP's rules: what is whole is read, and what is cut off is never taken for whole."""

import gzip
import ssl
import threading
import zlib

import brotli
import pytest
import trustme

from aggregator.core.outbound import FetchError, OverLimit, Request, exchange, fetch
from tests.support.nginx import Nginx
from tests.support.sites import Handler, Raw, Reply, item, rss

BODY = rss(*(item(f"Post {n}") for n in range(2000))).encode()
GZIP = gzip.compress(BODY)
ZLIB = zlib.compress(BODY)
BROTLI = brotli.compress(BODY, quality=1)
GZIP_WITH_EVERY_FIELD = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x02\0\0\0feed.xml\0a comment\0\0\0" + GZIP[10:]
GZIPPED = "Content-Encoding: gzip"
DEFLATED = "Content-Encoding: deflate"
CHUNKED = "Transfer-Encoding: chunked"


def response(body, *headers, status="HTTP/1.1 200 OK"):
    return Raw("\r\n".join([status, *headers, "", ""]).encode() + body)


def with_length(body, *headers):
    return response(body, f"Content-Length: {len(body)}", *headers)


def chunks(body, size=b"%x\r\n", end=b"0\r\n\r\n"):
    pieces = (body[:100], body[100:])
    return b"".join(size % len(piece) + piece + b"\r\n" for piece in pieces) + end


WHOLE = {
    "no length": response(BODY),
    "an empty length": response(BODY, "Content-Length:"),
    "a negative length": response(BODY, "Content-Length: -1"),
    "bytes beyond the length": response(BODY + b"<!-- cached -->", f"Content-Length: {len(BODY)}"),
    "a charset as the encoding": with_length(BODY, "Content-Encoding: UTF-8"),
    "gzip and a charset": with_length(GZIP, "Content-Encoding: GZIP, utf-8"),
    "gzip that is not": with_length(BODY, GZIPPED),
    "gzip twice": with_length(gzip.compress(GZIP), GZIPPED, GZIPPED),
    "gzip with every field": with_length(GZIP_WITH_EVERY_FIELD, GZIPPED),
    "gzip and then a comment": with_length(GZIP + b"<!-- cached -->", GZIPPED),
    "gzip with no checksum": with_length(GZIP[:-8], GZIPPED),
    "gzip with the plain length": response(GZIP, GZIPPED, f"Content-Length: {len(BODY)}"),
    "zlib": with_length(ZLIB, DEFLATED),
    "zlib called gzip": with_length(ZLIB, GZIPPED),
    "bare deflate": with_length(ZLIB[2:-4], DEFLATED),
    "brotli": with_length(BROTLI, "Content-Encoding: br"),
    "chunks of gzip": response(chunks(GZIP), CHUNKED, GZIPPED),
    "chunks and a wrong length": response(chunks(BODY), CHUNKED, "Content-Length: 5"),
    "chunks with padded sizes": response(chunks(BODY, size=b"%08X ;a=b\r\n"), CHUNKED),
    "chunks with an odd trailer": response(chunks(BODY, end=b"0\r\nodd\r\n\r\n"), CHUNKED),
    "chunks and an unknown transfer encoding": response(chunks(BODY), "Transfer-Encoding: 8bit, chunked"),
    "an unknown transfer encoding": with_length(BODY, "Transfer-Encoding: binary"),
    "a status line in lower case": response(BODY, status="http/1.1 200 OK"),
}
BROKEN = {
    "short of its length": response(BODY[:-1], f"Content-Length: {len(BODY)}"),
    "short of its length, and not gzip": response(BODY[:-1], GZIPPED, f"Content-Length: {len(BODY)}"),
    "two lengths": response(BODY, "Content-Length: 5", f"Content-Length: {len(BODY)}"),
    "half a chunk": response(chunks(BODY)[:-100], CHUNKED),
    "no last chunk": response(chunks(BODY, end=b""), CHUNKED),
    "half of gzip": response(GZIP[:-100], GZIPPED),
    "half of gzip's header": with_length(GZIP_WITH_EVERY_FIELD[:18], GZIPPED),
    "half of brotli": with_length(BROTLI[:-100], "Content-Encoding: br"),
    "corrupt gzip": with_length(GZIP[:10] + b"\xff" * 100, GZIPPED),
    "corrupt brotli": with_length(b"\xff" * 100, "Content-Encoding: br"),
    "half of the headers": Raw(b"HTTP/1.1 200 OK\r\nServer: old\r\n"),
}


@pytest.fixture
def secure(site, monkeypatch, tmp_path):
    """Puts the site behind TLS. As many servers do, it then hangs up with no close_notify."""
    authority = trustme.CA()
    site.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(site.tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setattr(exchange, "_authorities", lambda: str(tmp_path / "ca.pem"))
    site.url = site.url.replace("http:", "https:")


@pytest.fixture(params=["http", "https"])
def get(request, site):
    if request.param == "https":
        request.getfixturevalue("secure")

    def get(reply, **options):
        site.pages["/"] = reply
        return fetch(Request(site.url, **options))

    return get


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_body_is_read_however_sloppily_it_is_sent(get, name):
    answer = get(WHOLE[name])
    assert answer.status == 200
    assert answer.read() == BODY


@pytest.mark.parametrize("name", BROKEN)
def test_a_body_that_is_cut_off_or_corrupt_is_refused(get, name):
    with pytest.raises(FetchError, match="broken or ended early"):
        get(BROKEN[name])


def test_only_a_body_with_no_marked_end_may_be_cut_off(get):
    replies = [response(BODY), with_length(BODY), response(chunks(BODY), CHUNKED), response(GZIP, GZIPPED)]
    assert [get(reply).may_be_cut_off for reply in replies] == [True, False, False, False]


@pytest.mark.parametrize("header", [GZIPPED, CHUNKED, "Content-Length: 500"])
def test_a_304_has_no_body_whatever_its_headers_say(get, header):
    assert get(response(b"", header, status="HTTP/1.1 304 Not Modified")).read() == b""


@pytest.mark.parametrize(("coding", "compress"), [("br", brotli.compress), ("deflate", zlib.compress)])
def test_the_size_limit_holds_for_every_encoding(get, coding, compress):
    with pytest.raises(OverLimit, match="larger than"):
        get(with_length(compress(bytes(100_001)), f"Content-Encoding: {coding}"), max_bytes=100_000)


@pytest.mark.parametrize(
    "reply", [with_length(b""), with_length(BODY), response(chunks(BODY), CHUNKED)], ids=["empty", "length", "chunks"]
)
def test_a_server_that_never_hangs_up_is_not_waited_for(get, reply, monkeypatch, cleanup):
    over = threading.Event()
    cleanup.callback(over.set)
    monkeypatch.setattr(Handler, "finish", lambda handler: over.wait())
    assert get(reply, max_seconds=10).status == 200


def test_a_feed_with_no_length_that_is_cut_off_alters_nothing_and_is_asked_for_again(secure, blog, site):
    feed = rss(item("Two", text="New"), item("One", text="Edited")).encode()
    blog.publish(item("One", text="First")).answer(response(feed[:-40], 'ETag: "2"'))
    assert blog.post("One").excerpt == "First"
    assert "ends in the middle" in blog.row.health.last_error
    blog.answer(response(feed, 'ETag: "2"'))
    assert "if-none-match" not in site.requests[-1].headers
    assert blog.post("One").excerpt == "Edited"


def test_nginx_may_offer_http_2_and_pass_on_apaches_upgrade_header(site, tmp_path, cleanup, monkeypatch):
    site.pages["/"] = Reply(BODY, headers={"Upgrade": "h2,h2c", "Connection": "Upgrade"})
    nginx = Nginx(tmp_path, cleanup)
    nginx.run(
        f"""access_log off;
        server {{
            listen 127.0.0.1:{nginx.secure} ssl http2;
            ssl_certificate fullchain.pem;
            ssl_certificate_key privkey.pem;
            location / {{ proxy_pass {site.url}; proxy_buffering off; }}
        }}"""
    )
    monkeypatch.setattr(exchange, "_authorities", lambda: str(tmp_path / "fullchain.pem"))
    assert fetch(Request(f"https://127.0.0.1:{nginx.secure}/")).read() == BODY
