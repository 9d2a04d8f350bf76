"""`python -m demo`: runs the real `blogwire up` on the sample blogs, in a folder that goes when it stops."""

import argparse
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from demo.community import Community
from demo.samples import Blog, sample_blogs
from demo.servers import origin_of, serve_blogs, serve_example

BLOGWIRE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PAUSE = 5  # seconds between two posts


def main() -> None:
    parser = argparse.ArgumentParser("python -m demo", description="Runs Blogwire offline, on sample blogs.")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="the API's port (default: %(default)s)")
    options = parser.parse_args()
    for number in STOP_SIGNALS:
        signal.signal(number, _stop)

    blogs = sample_blogs(datetime.now(UTC))
    origin = serve_blogs(blogs)
    feeds = {blog.slug: f"{origin}/{blog.slug}/feed.xml" for blog in blogs}
    with _blogwire(options.host, options.port, list(feeds.values())) as (up, community):
        _await_first_polls(up, community, blogs)
        community.click(60)
        print(f"\nThe example page is at {serve_example(options.host)}/?api={community.api}\n", flush=True)
        for blog in cycle(blogs):
            with suppress(OSError):  # `up` starts a web process again if it dies
                community.publish(blog, feeds[blog.slug])
                community.click(2)
            _wait(up, PAUSE)


@contextmanager
def _blogwire(host: str, port: int, feeds: list[str]) -> Iterator[tuple[subprocess.Popen[bytes], Community]]:
    with TemporaryDirectory(prefix="blogwire-demo-") as folder:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("BLOGWIRE_") and name not in ("DATABASE_URL", "REDIS_URL")
        } | {"BLOGWIRE_DATA_DIR": folder, "BLOGWIRE_PRIVATE_NETWORKS": "127.0.0.1/32"}
        (sources := Path(folder, "blogs.txt")).write_text("\n".join(feeds))
        token = subprocess.check_output([*BLOGWIRE, "token", "demo"], env=environment, text=True).strip()
        with subprocess.Popen([*BLOGWIRE, "up", "--host", host, "--port", str(port), sources], env=environment) as up:
            try:
                yield up, Community(origin_of(host, port), token)
            finally:
                up.terminate()
                up.wait()


def _await_first_polls(up: subprocess.Popen[bytes], community: Community, blogs: list[Blog]) -> None:
    while True:
        _wait(up, 0.3)
        with suppress(OSError, ValueError, KeyError):  # it does not listen yet, or something else has its port
            if community.has_arrived(blogs):
                return


def _wait(up: subprocess.Popen[bytes], seconds: float) -> None:
    time.sleep(seconds)
    if up.poll() is not None:
        sys.exit(up.returncode)


def _stop(*_: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C would cut the tidying short
    sys.exit()


if __name__ == "__main__":
    main()
