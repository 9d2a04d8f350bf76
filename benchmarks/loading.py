"""Measures `load` on copies of an archive in JSON Lines, and then `publish` after one more post."""

import argparse
import json
import lzma
import os
import subprocess
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.rig import STACKS, Rig, database_of, heading, megabytes, row, sql
from tests.support.instances import Instance


def write_copies(posts: list[dict[str, Any]], times: int, folder: Path) -> None:
    """Writes an archive that holds each post so many times, in order of date, and a list of the archive's blogs.

    Each copy has blogs of its own, at hosts that do not exist, and titles of its own, so that it is another article.
    """
    feed_urls = dict.fromkeys(post["feed_url"] for post in posts)
    blogs = {url: number for number, url in enumerate(feed_urls)}
    with (folder / "archive.jsonl").open("w") as archive:
        for number, post in enumerate(sorted(posts, key=lambda post: post["published_at"])):
            for copy in range(times):
                site = f"https://blog-{blogs[post['feed_url']]}-{copy}.example"
                own = {"feed_url": f"{site}/feed", "url": f"{site}/{number}", "title": f"{post['title']} {copy}"}
                archive.write(json.dumps(post | own | {"guid": ""}) + "\n")
    feeds = (f"https://blog-{blog}-{copy}.example/feed\n" for blog in blogs.values() for copy in range(times))
    (folder / "list.txt").write_text("".join(feeds))


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float  # This is of the command and its children together.
    bytes_written: int  # This is by the whole machine, so that it takes in PostgreSQL.


def timed(blogwire: Instance, *args: str) -> Usage:
    written_before = bytes_written()
    started = time.monotonic()
    peak_megabytes = 0.0
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*blogwire.program, *args], env=blogwire.environment, cwd=blogwire.folder, **quiet)
    while process.poll() is None:
        peak_megabytes = max(peak_megabytes, megabytes(process, "pss"))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
    assert process.returncode == 0
    return Usage(time.monotonic() - started, peak_megabytes, bytes_written() - written_before)


def bytes_written() -> int:
    os.sync()
    counters = psutil.disk_io_counters()
    assert counters
    return counters.write_bytes


def bytes_stored(blogwire: Instance) -> int:
    database = database_of(blogwire)
    if "://" in database:
        return sql(database, "SELECT pg_database_size(current_database())")[0][0]
    return Path(database).stat().st_size


def publish_one_new_post(blogwire: Instance) -> float:
    """Returns the seconds that `publish` takes when one post has been added since it last ran."""
    timed(blogwire, "publish", "site")
    feed_url = (blogwire.folder / "list.txt").read_text().split()[0]
    post = {"feed_url": feed_url, "title": "News", "url": f"{feed_url}/news", "content_html": "<p>Some news.</p>"}
    (blogwire.folder / "news.jsonl").write_text(json.dumps(post | {"published_at": datetime.now(UTC).isoformat()}))
    blogwire.run("load", "news.jsonl")
    seconds = timed(blogwire, "publish", "site").seconds
    assert "Some news." in (blogwire.folder / "site" / "index.html").read_text()
    return seconds


def measure(blogwire: Instance, stack: str, posts: list[dict[str, Any]], times: int) -> None:
    count = len(posts) * times
    write_copies(posts, times, blogwire.folder)
    blogwire.run("apply", "list.txt")
    loading = timed(blogwire, "load", "archive.jsonl")
    assert sql(database_of(blogwire), "SELECT count(*) FROM aggregator_post") == [(count,)]
    stored = bytes_stored(blogwire)
    row(
        stack,
        f"{count:,}",
        round(count / loading.seconds),
        round(loading.peak_megabytes),
        f"{stored / 1e6:,.0f}",
        loading.bytes_written / stored,
        publish_one_new_post(blogwire),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", help="JSON Lines, packed with xz")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 92], help="how many times to load each post")
    parser.add_argument("--stacks", nargs="+", choices=STACKS, default=list(STACKS))
    options = parser.parse_args()
    with lzma.open(options.archive) as lines, Rig() as rig:
        posts = list(map(json.loads, lines))
        heading("Stack", "Posts", "Loaded a second", "MB at most", "MB stored", "Times that written", "`publish`, s")
        for stack in options.stacks:
            for times in options.copies:
                measure(rig.blogwire(embedded=STACKS[stack]), stack, posts, times)


if __name__ == "__main__":
    main()
