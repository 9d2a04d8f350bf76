import gzip

import pytest

from aggregator.outbound import FetchError, OverLimit, Request, fetch, may_reach
from backend.environment import networks
from tests.support.sites import Reply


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
    with pytest.raises(FetchError, match="not on the public internet"):
        fetch(Request(site.url))
    assert site.requests and not private.requests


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
    assert (response.permanent_url, response.url) == (site.url + "/b", site.url + "/d")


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
    assert site.requests[0].headers["user-agent"] == "Blogwire/0.1.0 (blog aggregator; +https://blogs.example)"
