"""Times the served site's first answers on a large made-up site, on both stacks, from the cache and without it."""

import argparse
import statistics
import time
from datetime import UTC, datetime, timedelta

from benchmarks.made_up_words import word_of_rank
from benchmarks.rig import Rig, database_of, heading, row, sql
from tests.support.instances import Instance

ROUNDS = 31
FILL = """
from aggregator.models import Blog
from aggregator.operations.recounting import recount
from benchmarks.made_up_site import BLOGS, fill
fill({posts})
Blog.objects.update(post_count={posts} // BLOGS)
recount()
"""
CACHED = {"Accept-Encoding": "gzip"}
UNCACHED = {"Authorization": "Any"}  # The gateway caches no request that has this header.


def milliseconds(blogwire: Instance, path: str, headers: dict[str, str]) -> float:
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        answer = blogwire.call(path, headers=headers)
        times.append(time.perf_counter() - started)
        assert answer.status == 200, path
    return 1000 * statistics.median(times)


def measure(blogwire: Instance, stack: str, posts: int) -> None:
    month = f"{datetime.now(UTC) - timedelta(minutes=posts // 2):%Y-%m}"
    paths = {
        "The front page": "/site/",
        "A post": f"/site/?post={posts // 2}",
        "A blog": "/site/?blog=7",
        "A tag": f"/site/?tag={word_of_rank(30)}",
        "A search": f"/site/?q={word_of_rank(300)}+{word_of_rank(900)}",
        "A month": f"/site/?month={month}",
        "The directory": "/site/?view=blogs",
        "The archive": "/site/?view=archive",
        "A part of the sitemap": "/sitemap-part-1.xml",
    }
    heading(stack, "Cached, ms", "Uncached, ms")
    for name, path in paths.items():
        row(name, milliseconds(blogwire, path, CACHED), milliseconds(blogwire, path, UNCACHED))


def main(posts: int) -> None:
    with Rig() as rig:
        for stack, embedded in (("SQLite", True), ("PostgreSQL", False)):
            blogwire = rig.blogwire(embedded=embedded)
            blogwire.run("migrate")
            has_failed = blogwire.start("shell", "-c", FILL.format(posts=posts)).wait()
            assert not has_failed, blogwire.log.read_text()
            if not embedded:
                sql(database_of(blogwire), "VACUUM ANALYZE")
            blogwire.start("web")
            measure(blogwire, stack, posts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000, help="a multiple of 10,000")
    main(parser.parse_args().posts)
