"""Times work on all the posts of one large blog, and how long that work makes a reader's write wait."""

import argparse
import json
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from html import unescape
from typing import Any

from benchmarks.farm import paragraphs
from benchmarks.rig import Rig, database_of, heading, row, sql
from tests.support.instances import Instance
from tests.support.servers import eventually

SITE = "http://127.0.0.1:9"  # the blogs are paused, so nothing is requested
SITE_FILTER = """
from aggregator.feeds.topic_filters import TopicRules
from aggregator.store.posts.blog_work import set_site_rules
set_site_rules(TopicRules(exclude="Rain"))
"""
RETENTION = """
from django.conf import settings
from django.utils import timezone
from aggregator.operations.retention import prune_hourly
settings.KEEP_POSTS_DAYS = {days}
prune_hourly(timezone.now())
"""


def load(blogwire: Instance, count: int) -> None:
    """Loads a blog with one post of about 3 KB for each hour, and a second blog with one post."""
    texts = paragraphs(5000)
    now = datetime.now(UTC)
    with (blogwire.folder / "archive.jsonl").open("w") as archive:
        for number in range(count + 1):
            post = {
                "feed_url": f"{SITE}/large" if number < count else f"{SITE}/small",
                "url": f"{SITE}/{number}",
                "title": f"{('Tea', 'Cats', 'Rain')[number % 3]} {number}",
                "published_at": (now - timedelta(hours=number % count)).isoformat(),
                "tags": [f"tag {number % 500}"],
                "content_html": unescape("".join(texts[number % 4990 :][:5])),
            }
            archive.write(json.dumps(post) + "\n")
    blogwire.run("load", "--add", "archive.jsonl")


def measure(rig: Rig, count: int, embedded: bool) -> dict[str, tuple[float, float]]:
    """Returns, for each piece of work, the seconds until all of it was done and the longest other write."""
    blogwire = rig.blogwire(embedded=embedded)
    load(blogwire, count)
    staff = blogwire.run("token", "staff").stdout.strip()
    blogwire.start("up")
    reader = blogwire.call("readers/", {}).json()["token"]
    results = {}

    def keep_writing(waits: list[float], done: threading.Event) -> None:
        while not done.wait(0.05):
            started = time.monotonic()
            answer = blogwire.call("me/following/2/", method="PUT" if len(waits) % 2 else "DELETE", token=reader)
            waits.append(time.monotonic() - started if answer.status == 204 else float("inf"))

    def timed(name: str, work: Callable[[], object]) -> None:
        waits = [0.0]
        done = threading.Event()
        started = time.monotonic()
        writer = threading.Thread(target=keep_writing, args=[waits, done])
        writer.start()
        work()
        eventually(lambda: not sql(database_of(blogwire), "SELECT 1 FROM aggregator_blogwork"), 600, 0.2)
        seconds = time.monotonic() - started
        done.set()
        writer.join()
        results[name] = seconds, max(waits)

    def edit(**fields: Any) -> None:
        assert blogwire.call("blogs/1/", fields, method="PATCH", token=staff).status == 200

    def hide() -> None:
        edit(status="hidden")
        assert blogwire.everything("posts/?blog=1&sort=oldest", staff) == []

    timed("Rename", lambda: edit(name="A new name"))
    timed("Filter out a third", lambda: edit(exclude="Cats"))
    timed("Filter the site", lambda: blogwire.run("shell", "-c", SITE_FILTER))
    timed("Lift the blog's filter", lambda: edit(exclude=""))
    timed("Hide", hide)
    timed("Restore", lambda: edit(status="paused"))
    timed("Retention of half", lambda: blogwire.run("shell", "-c", RETENTION.format(days=count // 48)))
    timed("Remove the rest", lambda: blogwire.call("blogs/1/", method="DELETE", token=staff))
    assert sql(database_of(blogwire), "SELECT count(*) FROM aggregator_post") == [(1,)]
    blogwire.kill()
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=40_000)
    posts = parser.parse_args().posts
    with Rig() as rig:
        for embedded in (True, False):
            small = measure(rig, posts // 4, embedded)
            large = measure(rig, posts, embedded)
            stack = "On SQLite" if embedded else "On PostgreSQL"
            heading(stack, f"{posts // 4:,} posts, s", f"{posts:,} posts, s", "Ratio", "Longest other write, s")
            for name, (seconds, wait) in large.items():
                row(name, small[name][0], seconds, seconds / small[name][0], f"{wait:.2f}")
