"""Times a plain blog's refresh while a costly feed is being read, and measures the worker's memory meanwhile."""

import time
from typing import Any

from benchmarks.farm import Farm, paragraphs
from benchmarks.rig import Rig, heading, megabytes, row, worker_of
from tests.support import hostile
from tests.support.servers import eventually
from tests.support.sites import rss

PLAIN_BLOG = 0


def largest(version: int, site: str) -> str:
    """Returns a feed of a thousand ordinary posts, all new, in 19 MB."""
    texts = paragraphs(5000)
    items = (
        f"<item><title>Long {version} {n}</title><link>{site}/{version}/{n}</link>"
        f"<description>{''.join(texts[n * 4 :][:34])}</description></item>"
        for n in range(1000)
    )
    return rss(*items, site=site)


COSTLY_FEEDS: dict[int, Any] = dict(enumerate((*hostile.FEEDS, largest), 1))


def report(rig: Rig, farm: Farm, embedded: bool) -> None:
    blogwire = rig.blogwire(farm, embedded)
    token = blogwire.run("token", "neighbours").stdout.strip()
    worker = worker_of(blogwire.start("up"))

    def polled_at(blog: int) -> str | None:
        return blogwire.call(f"blogs/{blog + 1}/", token=token).json()["last_polled_at"]

    def refresh(blog: int) -> str | None:
        farm.posts[blog] += 1
        before = polled_at(blog)
        assert blogwire.call(f"blogs/{blog + 1}/refresh/", {}, token=token).status == 202
        return before

    def beside(name: str, blogs: list[int]) -> None:
        time.sleep(3)  # lets the worker give back the memory of the last measurement
        waits = [0.0]
        peak = 0.0
        started = time.monotonic()
        waiting = {blog: refresh(blog) for blog in blogs}
        while len(waits) < 4 or any(polled_at(blog) == before for blog, before in waiting.items()):
            asked = time.monotonic()
            before = refresh(PLAIN_BLOG)
            while polled_at(PLAIN_BLOG) == before:
                assert time.monotonic() < started + 300
                peak = max(peak, megabytes(worker, "pss"))
                time.sleep(0.05)
            waits.append(time.monotonic() - asked)
        row(name, max(waits), round(peak))

    eventually(lambda: all(map(polled_at, range(farm.blogs))), 300, 1)
    heading(
        "On SQLite, beside" if embedded else "On PostgreSQL, beside", "Longest refresh, s", "Worker and sandbox, MB"
    )
    beside("Nothing", [])
    for blog, maker in COSTLY_FEEDS.items():
        beside(f"`{maker.__name__}`", [blog])
    beside("All at once", list(COSTLY_FEEDS))
    blogwire.kill()


if __name__ == "__main__":
    with Farm(len(COSTLY_FEEDS) + 1, special=COSTLY_FEEDS) as farm, Rig() as rig:
        for embedded in (True, False):
            report(rig, farm, embedded)
