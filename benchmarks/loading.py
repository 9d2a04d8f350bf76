"""Measures the speed and memory of `load` and `publish`, on an archive in JSON Lines and on ten times as much."""

import argparse
import json
import lzma
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.rig import Rig, database_of, heading, megabytes, row, sql
from tests.support.instances import Instance


def write_copies(posts: list[dict[str, Any]], times: int, folder: Path) -> None:
    """Writes an archive that holds each post so many times, in order of date, and a list of the archive's blogs.

    Each copy has blogs and posts of its own, at hosts that do not exist.
    """
    feed_urls = dict.fromkeys(post["feed_url"] for post in posts)
    blogs = {url: number for number, url in enumerate(feed_urls)}
    with (folder / "archive.jsonl").open("w") as archive:
        for number, post in enumerate(sorted(posts, key=lambda post: post["published_at"])):
            for copy in range(times):
                site = f"https://blog-{blogs[post['feed_url']]}-{copy}.example"
                archive.write(
                    json.dumps(post | {"feed_url": f"{site}/feed", "url": f"{site}/{number}", "guid": ""}) + "\n"
                )
    feeds = (f"https://blog-{blog}-{copy}.example/feed\n" for blog in blogs.values() for copy in range(times))
    (folder / "list.txt").write_text("".join(feeds))


def timed(blogwire: Instance, *args: str) -> tuple[float, float]:
    """Runs a command, and returns its seconds and the peak memory, in MB, of it and its children together."""
    started = time.monotonic()
    peak_megabytes = 0.0
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*blogwire.program, *args], env=blogwire.environment, cwd=blogwire.folder, **quiet)
    while process.poll() is None:
        peak_megabytes = max(peak_megabytes, megabytes(process, "pss"))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
    assert process.returncode == 0
    return time.monotonic() - started, peak_megabytes


def measure(rig: Rig, posts: list[dict[str, Any]], times: int, embedded: bool) -> None:
    blogwire = rig.blogwire(embedded=embedded)
    count = len(posts) * times
    write_copies(posts, times, blogwire.folder)
    blogwire.run("apply", "list.txt")
    seconds, peak_megabytes = timed(blogwire, "load", "archive.jsonl")
    seconds_again, _ = timed(blogwire, "load", "archive.jsonl")
    assert sql(database_of(blogwire), "SELECT count(*) FROM aggregator_post") == [(count,)]
    timed(blogwire, "publish", "site")
    publishing_seconds, _ = timed(blogwire, "publish", "site")
    row(
        "Embedded" if embedded else "Production",
        f"{count:,}",
        round(count / seconds),
        round(count / seconds_again),
        round(peak_megabytes),
        publishing_seconds,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", help="JSON Lines, packed with xz")
    with lzma.open(parser.parse_args().archive) as lines, Rig() as rig:
        posts = list(map(json.loads, lines))
        heading("Stack", "Posts", "Loaded a second", "The second time", "MB at most", "A later `publish`, s")
        for embedded in (True, False):
            for times in (1, 10):
                measure(rig, posts, times, embedded)
