import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from demo.samples import Samples
from tests.support.instances import ROOT, Instance
from tests.support.servers import eventually, free_port


def read(url):
    assert urlsplit(url).hostname == "127.0.0.1"
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.read()


def kill(group):
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


@pytest.mark.deployment
def test_the_demo_keeps_publishing_on_loopback_and_leaves_nothing_behind(tmp_path, cleanup):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    web = Instance(
        tmp_path, TMPDIR=str(temporary), PYTHONPATH=str(ROOT), DATABASE_URL="not to be used", REDIS_URL="nor this"
    )
    web.port = free_port(in_a_row=2)
    command = [sys.executable, "-m", "demo", "--port", str(web.port)]
    with web.log.open("wb") as log:
        demo = subprocess.Popen(
            command, cwd=temporary, env=web.environment, stdout=log, stderr=log, start_new_session=True
        )
    cleanup.callback(kill, demo.pid)
    site = eventually(lambda: re.search(r"site is at (\S+)", web.log.read_text()), 120)[1]

    assert site == f"http://127.0.0.1:{web.port}/site/"
    assert web.call("/api/v1/").json()["site_url"] == site
    assert b"<title>Island Blogs</title>" in read(site)
    assert b"Everyday writing" in read(site)

    blogs = web.everything("blogs/?limit=100")
    posts = web.everything("posts/?limit=100")
    assert len(blogs) == 38
    assert {post["language"] for post in posts} == {"ar", "en", "si", "ta"}
    assert len(web.everything("languages/")) == 4
    assert all(post["categories"] for post in posts)
    assert all(post["thumbnails"] for post in posts)
    assert not any(post["author"] for post in posts)
    for blog in blogs:
        assert set(re.findall(rb"://([^:/]+)", read(blog["feed_url"]))) == {b"127.0.0.1"}
    assert posts[0]["title"][:3] in read(posts[0]["url"]).decode()
    assert read(posts[0]["thumbnails"]["small"])[8:12] == b"WEBP"
    assert read(blogs[0]["icon_url"])[8:12] == b"WEBP"
    reader = web.call("readers/", {}).json()["token"]  # a ranking may have been cached before the first click
    assert web.call("posts/?sort=popular", token=reader).json()["results"][0]["clicks"] > 1
    assert any(point["value"] for point in web.call("stats/timeseries/?metric=clicks").json()["series"][0]["points"])

    assert web.call("stories/").json()["results"][0]["blogs"] >= 3
    assert read(next(post for post in posts if post["attachments"])["attachments"][0]["url"])[8:12] == b"WAVE"

    newest = max(post["id"] for post in posts)
    eventually(lambda: web.call("posts/").json()["results"][0]["id"] > newest, 60, pause=0.2)

    processes = psutil.Process(demo.pid).children(recursive=True)
    os.killpg(demo.pid, signal.SIGINT)
    assert demo.wait(30) == 0
    assert not psutil.wait_procs(processes, 10)[1]
    assert not list(temporary.iterdir())
    assert "Traceback" not in web.log.read_text()


def test_the_samples_never_repeat_themselves_and_link_only_to_what_is_already_published():
    now = datetime.now(UTC)
    samples = Samples(now)
    for draft in samples.to_come:
        samples.publish(draft, now)
    posts = {f"/{slug}/{post.number}.html": post for slug, blog in samples.blogs.items() for post in blog.posts}
    assert len({post.title for post in posts.values()}) == len(posts)
    assert len({post.html for post in posts.values()}) == len(posts)
    links = [(post, posts[path]) for post in posts.values() for path in re.findall(r'href="(/[^"]+)"', post.html)]
    assert len(links) > 10
    assert all(target.at <= post.at for post, target in links)
