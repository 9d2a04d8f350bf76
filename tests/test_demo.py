import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil

from tests.support.instances import ROOT, Instance
from tests.support.servers import eventually


def read(url):
    assert urlsplit(url).hostname == "127.0.0.1"
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.read()


def kill(group):
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


def test_the_demo_keeps_publishing_on_loopback_and_leaves_nothing_behind(tmp_path, cleanup):
    (temporary := tmp_path / "temporary").mkdir()
    web = Instance(tmp_path, TMPDIR=str(temporary), DATABASE_URL="not to be used", REDIS_URL="nor this")
    command = [sys.executable, "-m", "demo", "--port", str(web.port)]
    with web.log.open("wb") as log:
        demo = subprocess.Popen(command, cwd=ROOT, env=web.environment, stdout=log, stderr=log, start_new_session=True)
    cleanup.callback(kill, demo.pid)
    example = eventually(lambda: re.search(r"example page is at (\S+)", web.log.read_text()), 120)[1]

    assert example.endswith(f"/?api={web.url}")
    assert not example.startswith(web.url)
    assert b"<title>Blogwire</title>" in read(example)

    blogs, posts = web.everything("blogs/?limit=100"), web.everything("posts/?limit=100")
    assert len(blogs) == 36
    assert {post["language"] for post in posts} == {"en", "si", "ta"}
    assert all(post["categories"] and post["thumbnails"] and not post["author"] for post in posts)
    for blog in blogs:
        assert set(re.findall(rb"://([^:/]+)", read(blog["feed_url"]))) == {b"127.0.0.1"}
    assert posts[0]["excerpt"][:10] in read(posts[0]["url"]).decode()
    assert read(posts[0]["thumbnails"]["small"])[8:12] == read(blogs[0]["icon_url"])[8:12] == b"WEBP"
    reader = web.call("readers/", {}).json()["token"]  # a ranking may have been cached before the first click
    assert web.call("posts/?sort=popular", token=reader).json()["results"][0]["clicks"] > 1
    assert any(point["value"] for point in web.call("stats/timeseries/?metric=clicks").json()["series"][0]["points"])

    newest = max(post["id"] for post in posts)
    eventually(lambda: web.call("posts/").json()["results"][0]["id"] > newest, 60, pause=0.2)

    processes = psutil.Process(demo.pid).children(recursive=True)
    os.killpg(demo.pid, signal.SIGINT)
    assert demo.wait(30) == 0
    assert not psutil.wait_procs(processes, 10)[1]
    assert not list(temporary.iterdir())
    assert "Traceback" not in web.log.read_text()
