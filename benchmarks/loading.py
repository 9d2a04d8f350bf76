"""The speed and memory of `load` and `publish`, on an archive in JSON Lines and on ten times as much."""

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
    """Each copy has blogs and posts of its own, at hosts that do not exist. The blogs' posts are mixed, by date."""
    blogs = {url: number for number, url in enumerate({post["feed_url"]: 0 for post in posts})}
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
    """Seconds for the whole command, and the most that it and its children held at once."""
    started, most = time.monotonic(), 0.0
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*blogwire.program, *args], env=blogwire.environment, cwd=blogwire.folder, **quiet)
    while process.poll() is None:
        most = max(most, megabytes(process, "pss"))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
    assert process.returncode == 0
    return time.monotonic() - started, most


def measure(rig: Rig, posts: list[dict[str, Any]], times: int, embedded: bool) -> None:
    blogwire, count = rig.blogwire(embedded=embedded), len(posts) * times
    write_copies(posts, times, blogwire.folder)
    blogwire.run("apply", "list.txt")
    (seconds, most), (again, _) = (timed(blogwire, "load", "archive.jsonl") for _ in range(2))
    assert sql(database_of(blogwire), "SELECT count(*) FROM aggregator_post") == [(count,)]
    _, publishing = (timed(blogwire, "publish", "site") for _ in range(2))
    row(
        "Embedded" if embedded else "Production",
        f"{count:,}",
        round(count / seconds),
        round(count / again),
        round(most),
        publishing[0],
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
