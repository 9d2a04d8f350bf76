"""Reads our feeds in a real feed reader."""

import json
import os
import shutil
import subprocess
from base64 import b64encode
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.instances import new_database
from tests.support.servers import eventually, free_port, listens
from tests.support.sites import ago, item
from tests.support.skips import NEEDS_MINIFLUX

pytestmark = [pytest.mark.production, pytest.mark.skipif(not shutil.which("miniflux"), reason=NEEDS_MINIFLUX)]


@pytest.fixture
def miniflux(cleanup):
    port = free_port()
    database = new_database(os.environ["TEST_DATABASE_URL"])
    settings = {"DATABASE_URL": f"{database}?sslmode=disable", "LISTEN_ADDR": f"127.0.0.1:{port}"}
    settings |= dict.fromkeys(("RUN_MIGRATIONS", "CREATE_ADMIN", "DISABLE_SCHEDULER_SERVICE"), "1")
    settings |= dict.fromkeys(("ADMIN_USERNAME", "ADMIN_PASSWORD"), "tester")
    process = subprocess.Popen([shutil.which("miniflux")], env=settings)
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)
    eventually(lambda: listens(port))

    def call(method, path, body=None):
        headers = {"Authorization": f"Basic {b64encode(b'tester:tester').decode()}"}
        data = json.dumps(body).encode() if body else None
        request = Request(f"http://127.0.0.1:{port}/v1/{path}", data, headers, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
            return json.loads(response.read() or "null")

    return call


@pytest.mark.parametrize("form", ["atom", "rss", "json"])
def test_miniflux_sees_each_post_once_across_an_edit(miniflux, serve, member, reader, site, form):
    dates = [ago(hours=hours) for hours in (3, 2)]
    rain = item("Rain", f"{site.url}/rain", guid="rain-1", text="It rained.", date=dates[0], tags=["weather"])
    tea = item("Tea", f"{site.url}/tea", date=dates[1])
    blog = member(site=site.url).publish(tea, rain)
    web = serve()
    saved = web.call("lists/", {"name": "Weather", "filter": {"tag": "weather"}}, token=reader.token).json()
    urls = [f"{web.url}/api/v1/posts.{form}", saved["feed_url"].replace(".atom", f".{form}")]
    feeds = [miniflux("POST", "feeds", {"feed_url": url, "category_id": 1})["feed_id"] for url in urls]

    def refreshed_titles(feed):
        """Returns the titles of a feed's entries, by the ids that Miniflux gave them."""
        miniflux("PUT", f"feeds/{feed}/refresh")
        return {entry["id"]: entry["title"] for entry in miniflux("GET", f"feeds/{feed}/entries")["entries"]}

    before = list(map(refreshed_titles, feeds))
    assert [sorted(titles.values()) for titles in before] == [["Rain", "Tea"], ["Rain"]]
    edited = item("Storm", f"{site.url}/storm", guid="rain-1", text="It poured.", date=dates[0], tags=["weather"])
    blog.publish(item("Sun", f"{site.url}/sun", tags=["weather"]), tea, edited)
    eventually(lambda: all("Sun" in refreshed_titles(feed).values() for feed in feeds), pause=0.5)
    after = list(map(refreshed_titles, feeds))
    assert [sorted(titles.values()) for titles in after] == [["Storm", "Sun", "Tea"], ["Storm", "Sun"]]
    assert all(old.keys() < new.keys() for old, new in zip(before, after, strict=True))
