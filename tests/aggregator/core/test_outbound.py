import gzip
import ssl
import threading

import pytest
import trustme

from aggregator.core.outbound import FetchError, NoAnswer, OurFault, OverLimit, Request, exchange, fetch, start
from aggregator.core.outbound.hosts import may_reach
from backend.environment import networks
from tests.support.sites import Raw, Reply


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("240.0.0.1", "::1", "fe80::1", "fc00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_addresses_that_are_not_public_are_out_of_reach(address, settings):
    settings.PRIVATE_NETWORKS = []
    assert not may_reach(address)


def test_public_addresses_and_allowed_networks_are_within_reach(settings):
    settings.PRIVATE_NETWORKS = networks("10.1.0.0/16")
    assert all(map(may_reach, ["1.2.3.4", "2a00::1", "64:ff9b::1.2.3.4", "10.1.2.3"]))
    assert not may_reach("10.2.0.1")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_by_default_however_it_is_spelt(host, site, settings):
    settings.PRIVATE_NETWORKS = []
    with pytest.raises(FetchError):
        fetch(Request(f"http://{host}:{site.server_address[1]}/"))
    assert not site.requests


def test_a_redirect_to_a_private_address_is_refused(site, other_site, settings):
    private = other_site()
    settings.PRIVATE_NETWORKS = networks("127.0.0.1/32")
    site.pages["/"] = Reply(status=302, headers={"Location": private.url})
    with pytest.raises(FetchError, match="not on the public internet") as failure:
        fetch(Request(site.url))
    assert failure.value.code == "unreachable"
    assert site.requests
    assert not private.requests


def test_a_redirect_to_another_scheme_is_refused(site):
    site.pages["/"] = Reply(status=302, headers={"Location": "file:///nothing"})
    with pytest.raises(FetchError, match="not an http or https address"):
        fetch(Request(site.url))


def test_five_redirects_are_followed_and_six_are_not(site):
    site.pages = {f"/{n}": Reply(status=301, headers={"Location": f"/{n - 1}"}) for n in range(1, 7)} | {"/0": "here"}
    assert fetch(Request(site.url + "/5")).read() == b"here"
    with pytest.raises(OverLimit, match="more than 5 times"):
        fetch(Request(site.url + "/6"))


def test_only_the_leading_permanent_redirects_count_as_a_move(site):
    hops = {"/a": (301, "/b"), "/b": (302, "/c"), "/c": (301, "/d")}
    site.pages = {path: Reply(status=status, headers={"Location": to}) for path, (status, to) in hops.items()}
    response = fetch(Request(site.url + "/a"))
    assert response.permanent_url == site.url + "/b"
    assert response.url == site.url + "/d"


def test_the_size_limit_counts_bytes_after_decompression(site):
    site.pages["/"] = Reply(gzip.compress(bytes(20_000_001)), headers={"Content-Encoding": "gzip"})
    with pytest.raises(OverLimit, match="larger than 20 MB"):
        fetch(Request(site.url))


def test_a_slow_server_is_given_up_on(site):
    site.pages["/"] = Reply(delay=2)
    with pytest.raises(FetchError, match=r"within 0\.1 seconds"):
        fetch(Request(site.url, max_seconds=0.1))


def test_a_body_shorter_than_promised_is_no_answer(site):
    site.pages["/"] = Reply("half", headers={"Content-Length": 100})
    with pytest.raises(FetchError, match="ended early"):
        fetch(Request(site.url))


def test_the_user_agent_says_who_we_are(site, settings):
    settings.PUBLIC_URL = "https://blogs.example"
    fetch(Request(site.url))
    assert (
        site.requests[0].headers["user-agent"]
        == f"Blogwire/{settings.VERSION} (blog aggregator; +https://blogs.example)"
    )


def test_addresses_go_out_as_written(site):
    path = "/a%2Cb%3ac/%e0%b6%85/x,y:z/%7E/100%?sig=a%2fb%3D&q=[1]|{2}+'"
    site.pages["/old"] = Reply(status=301, headers={"Location": path})
    fetch(Request(site.url + path))
    fetch(Request(site.url + "/old"))
    fetch(Request(site.url + "/අ?é#part"))
    assert [seen.path for seen in site.requests] == [path, "/old", path, "/%E0%B6%85?%C3%A9"]


@pytest.mark.parametrize(("sent", "asked"), [("/é".encode(), "/%C3%A9"), (b"/\xe9", "/%E9"), (b"/a b", "/a%20b")])
def test_a_redirect_may_hold_raw_bytes(site, sent, asked):
    site.pages["/"] = Raw(b"HTTP/1.1 302 Found\r\nLocation: %s\r\nContent-Length: 99\r\n\r\ncut off" % sent)
    assert fetch(Request(site.url)).status == 404
    assert site.requests[-1].path == asked


def test_a_cookie_lasts_through_the_redirects_of_one_fetch_and_stays_on_its_host(site, other_site):
    elsewhere = other_site()
    gate = Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    onwards = Reply(status=302, headers={"Location": elsewhere.url})
    site.pages["/"] = lambda seen: onwards if "cookie" in seen.headers else gate
    elsewhere.pages["/"] = "in"
    assert [fetch(Request(site.url)).read() for _ in range(2)] == [b"in"] * 2
    assert [seen.headers.get("cookie") for seen in site.requests] == [None, "seen=1", None, "seen=1"]
    assert [seen.headers.get("cookie") for seen in elsewhere.requests] == [None, None]


@pytest.mark.parametrize(
    "head",
    [
        b"HTTP/1.1 200 OK\r\n" + b"".join(b"X-%d: y\r\n" % n for n in range(150)),
        b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\nContent-Length: 4\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Type : text/xml\r\n",
        b"HTTP/1.0 200\nServer: old\n",
        b"HTTP/1.1 103 Early Hints\r\nLocation: /no\r\n\r\nHTTP/1.1 200 OK\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Security-Policy: %s\r\n" % (b"a" * 70_000),
    ],
    ids=["150 headers", "two lengths", "space before colon", "bare line ends", "early hints", "a long header"],
)
def test_odd_but_readable_answers_are_read(site, head):
    site.pages["/"] = Raw(head + b"\r\nbody")
    response = fetch(Request(site.url))
    assert response.status == 200
    assert response.read() == b"body"


def test_the_lines_of_a_header_that_is_a_list_add_up(site):
    site.pages["/"] = Raw(b"HTTP/1.1 200 OK\r\nCache-Control: a\r\ncache-control: b\r\nETag: 1\r\nETag: 2\r\n\r\n")
    assert fetch(Request(site.url)).headers == {"cache-control": "a, b", "etag": "2"}


def test_an_unreadable_answer_is_named_with_its_cause(site):
    site.pages["/"] = Raw(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nnot a chunk\r\n")
    with pytest.raises(FetchError, match=r"broken or ended early: .*chunk") as failure:
        fetch(Request(site.url))
    assert not isinstance(failure.value, NoAnswer)


@pytest.mark.parametrize(
    ("host", "spelt"), [("Bücher.example", "xn--bcher-kva.example"), ("ශ්\u200dරී.example", "xn--10cl1a0b660p.example")]
)
def test_an_international_name_is_spelt_by_idna_2008(site, names, host, spelt):
    names[spelt] = "127.0.0.1"
    fetch(Request(f"http://{host}:{site.server_address[1]}/"))
    assert site.requests[0].headers["host"].startswith(spelt)


def test_dead_domains_hold_up_no_other(site, names):
    released = threading.Event()
    names |= {f"dead{n}.example": released.wait for n in range(100)} | {"alive.example": "127.0.0.1"}
    dead = [start(Request(f"http://dead{n}.example/")) for n in range(100)]
    try:
        assert fetch(Request(f"http://alive.example:{site.server_address[1]}/", max_seconds=10)).status == 404
        with pytest.raises(NoAnswer, match="host name's servers did not answer within"):
            fetch(Request("http://dead0.example/", max_seconds=0.1))
    finally:
        released.set()
    assert all("name servers failed" in str(future.exception()) for future in dead)


def test_a_private_name_cannot_be_told_from_a_missing_one(names, settings):
    settings.PRIVATE_NETWORKS = []
    names["intranet.example"] = "127.0.0.1"
    private, missing = (start(Request(f"http://{host}.example/")).exception() for host in ("intranet", "missing"))
    assert type(private) is type(missing)
    assert str(private) == str(missing)
    assert private.code == missing.code == "unreachable"
    assert "127.0.0.1" in str(private.__cause__)


def test_the_address_is_judged_again_as_it_is_connected_to(site, settings, monkeypatch):
    async def careless(host):
        return ["127.0.0.1"]

    monkeypatch.setattr("aggregator.core.outbound.hosts.look_up", careless)
    settings.PRIVATE_NETWORKS = []
    with pytest.raises(FetchError, match="not on the public internet"):
        fetch(Request(f"http://blog.example:{site.server_address[1]}/"))
    assert not site.requests


def test_a_proxy_in_the_environment_is_not_used(site, other_site, monkeypatch):
    proxy = other_site()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    fetch(Request(site.url))
    assert site.requests
    assert not proxy.requests


def test_a_certificate_must_be_trusted_and_name_the_host(site, names, monkeypatch, tmp_path):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("blog.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site.tls = context
    site.pages["/"] = "secure"
    port = site.server_address[1]
    names |= {"blog.example": "127.0.0.1", "other.example": "127.0.0.1"}
    with pytest.raises(NoAnswer, match=r"certificate is not valid: .*issuer"):
        fetch(Request(f"https://blog.example:{port}/"))
    monkeypatch.setattr(exchange, "_authorities", lambda: str(tmp_path / "ca.pem"))
    assert fetch(Request(f"https://blog.example:{port}/")).read() == b"secure"
    with pytest.raises(NoAnswer, match=r"certificate is not valid: .*other\.example"):
        fetch(Request(f"https://other.example:{port}/"))


def test_running_out_of_sockets_is_our_own_fault(site, monkeypatch):
    def exhausted(*args):
        raise OSError(24, "Too many open files")

    fetch(Request(site.url))
    monkeypatch.setattr(exchange, "LentSocket", exhausted)
    with pytest.raises(OurFault, match="Too many open files"):
        fetch(Request(site.url))


def test_a_request_leaves_no_socket_unclosed(site, recwarn):
    assert fetch(Request(site.url)).status == 404
    assert not [warning for warning in recwarn if "socket" in str(warning.message).lower()]
