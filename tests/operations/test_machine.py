"""Tests a full disk, a killed supervisor and a clock that was wrong."""

import os
import signal
import subprocess
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from django.utils import timezone
from django.utils.http import http_date

from aggregator.intake.polling.loop import poll_due
from aggregator.models import Ownership, Reader, Submission
from aggregator.operations import clock
from aggregator.store import job_state
from tests.support.servers import eventually
from tests.support.sites import Raw, ago, item, rss

ON_A_SMALL_DISK = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=30m none data && exec "$@"', "sh")


def fill_the_disk(file):
    with suppress(OSError):
        while file.write(bytes(4096)):
            pass


@pytest.mark.deployment
@pytest.mark.embedded
def test_a_full_disk_stops_no_read_and_heals(instance, site):
    blogwire = instance(migrated=False)
    (blogwire.folder / "data").mkdir()
    try:
        subprocess.run([*ON_A_SMALL_DISK, "true"], cwd=blogwire.folder, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs a mount namespace")
    blogwire.program = (*ON_A_SMALL_DISK, *blogwire.program)
    site.pages["/feed"] = rss(item("One"), item("Two"))
    up = blogwire.start("up", site.url + "/feed")
    data = Path(f"/proc/{up.pid}/cwd/data")
    first, second = eventually(lambda: blogwire.everything("posts/"))
    blogwire.call(f"/go/{first['id']}/", headers={"User-Agent": "Firefox"})

    with (data / "filler").open("wb", buffering=0) as filler:

        def is_reported_full():
            fill_the_disk(filler)  # each time, because a queued message frees its room when it is taken
            blogwire.call("readers/", {})  # the write-ahead log has room of its own, which this uses up
            return "disk is full" in blogwire.call("/healthz").json().get("detail", "")

        def refuses_a_write():
            return is_reported_full() and blogwire.call("readers/", {}).status == 503

        eventually(refuses_a_write)
    assert blogwire.call(f"/go/{second['id']}/", headers={"User-Agent": "Firefox"}).status == 302
    assert len(blogwire.everything("posts/?sort=trending&limit=1")) == 2
    site.pages["/feed"] = rss(item("Three"), item("One"), item("Two"))

    (data / "filler").unlink()
    assert blogwire.call("/healthz").status == 200
    assert blogwire.call(f"blogs/{first['blog']['id']}/refresh/", {}).status == 202
    eventually(lambda: len(blogwire.everything("posts/")) == 3)
    eventually(lambda: blogwire.call(f"posts/{second['id']}/").json()["clicks"] == 1)
    assert len(list(data.glob("queue/*.draft"))) <= 1
    assert "started again" not in blogwire.log.read_text()


@pytest.mark.deployment
@pytest.mark.parametrize("command", ["up", "web"])
def test_nothing_outlives_a_killed_parent_and_a_restart_works_at_once(instance, site, command):
    blogwire = instance()
    if command == "up":
        site.pages["/feed"] = rss(item("One"))
        parent = blogwire.start("up", site.url + "/feed")
        eventually(lambda: blogwire.everything("posts/"))
    else:
        parent = blogwire.start("web")
    children = psutil.Process(parent.pid).children(recursive=True)
    os.kill(parent.pid, signal.SIGKILL)
    again = blogwire.start(command)

    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    eventually(lambda: all(map(is_gone, children)), 15)
    assert eventually(lambda: blogwire.call("/healthz")).status == 200
    assert again.poll() is None


@pytest.fixture
def with_clock(monkeypatch):
    def run(days, work):
        now = timezone.now
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: now() + timedelta(days=days))
            work()

    return run


def test_a_poll_under_a_fast_clock_pins_no_post_and_stops_no_polling(member, api, with_clock):
    blog = member()
    other = member()
    old = item("Old", date=ago(days=9))
    blog.publish(old)
    news = [item("Undated"), item("Dated", date=ago(hours=1), tags=["tea"]), old]
    with_clock(2, lambda: (blog.publish(*news), job_state.acquire("a job", timedelta(hours=1))))
    assert "clock" in api.get("/healthz", 503)["detail"]
    clock.repair_future_times()
    assert poll_due([blog.id]) == 1
    other.publish().publish(item("Later", tags=["tea"]))
    assert api.titles() == ["Later", "Undated", "Dated", "Old"]
    assert api.titles("tag=tea") == ["Later", "Dated"]
    assert blog.row.queue.due_at < ago(days=-1)
    assert api.get("/healthz")["status"] == "ok"
    assert job_state.acquire("a job", timedelta(hours=1))


def test_an_email_that_failed_under_a_fast_clock_is_tried_again_soon(blog, with_clock):
    with_clock(365, lambda: blog.publish(item("One")))
    Submission.objects.create(url=blog.url, email_state="due", email_at=ago(days=-365))
    Ownership.objects.create(
        blog_id=blog.id, reader=Reader.objects.create(seen_on=ago().date()), move_email_due_at=ago(days=-365)
    )
    clock.repair_future_times()
    assert Submission.objects.get().email_at < ago(hours=-1)
    assert Ownership.objects.get().move_email_due_at < ago(hours=-1)


def test_a_slow_clock_moves_no_post(blog, with_clock):
    before = blog.publish(item("One")).posts[0].listed_at
    blog.site.pages[blog.path] = Raw(f"HTTP/1.1 304 Not Modified\r\nDate: {http_date()}\r\n\r\n".encode())
    with_clock(-2, lambda: (clock.repair_future_times(), poll_due()))
    assert len(blog.site.requests) == 2
    assert blog.posts[0].listed_at == before
    assert blog.row.queue.due_at < timezone.now()
