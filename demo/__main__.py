"""Runs the real `blogwire up` on the sample blogs, in a data folder that is deleted when the demo stops."""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from demo.activity import Activity
from demo.samples import Samples
from demo.servers import origin_of, serve_blogs

BLOGWIRE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
FIRST_PAUSE_SECONDS = 6  # between the first two new posts
PAUSE_GROWTH = 1.09  # each pause is so many times the last, so that the posts last an hour
CLICKS_AT_START = 60
CLICKS_PER_POST = 2
SITE_NAME = "Island Blogs"
SITE_DESCRIPTION = "Everyday writing from around the island, in four languages"


def main() -> None:
    parser = argparse.ArgumentParser("python -m demo", description="Runs Blogwire offline, on sample blogs.")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument(
        "--port",
        type=int,
        default=8000,
        help="Blogwire's port; the blogs take the next (default: %(default)s)",
    )
    options = parser.parse_args()
    for number in STOP_SIGNALS:
        signal.signal(number, _stop)

    samples = Samples(datetime.now(UTC))
    origin = serve_blogs(samples.blogs, options.port + 1)
    feeds = {slug: f"{origin}/{slug}/feed.xml" for slug in samples.blogs}
    with _running_blogwire(options.host, options.port, list(feeds.values())) as (up, activity):
        _wait_for_stories(up, activity)
        activity.click(CLICKS_AT_START)
        print(f"\nThe community's site is at {origin_of(options.host, options.port)}/site/\n", flush=True)
        for index, draft in enumerate(samples.to_come):
            samples.publish(draft, datetime.now(UTC))
            with suppress(OSError):  # `up` starts a web process again if it dies
                activity.refresh(feeds[draft.blog.slug])
                activity.click(CLICKS_PER_POST)
            _wait(up, FIRST_PAUSE_SECONDS * PAUSE_GROWTH**index)
        print("The sample blogs have nothing more to say. Blogwire runs on until Ctrl-C.", flush=True)
        sys.exit(up.wait())


@contextmanager
def _running_blogwire(host: str, port: int, feeds: list[str]) -> Iterator[tuple[subprocess.Popen[bytes], Activity]]:
    with TemporaryDirectory(prefix="blogwire-demo-") as folder:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("BLOGWIRE_") and name not in ("DATABASE_URL", "REDIS_URL")
        }
        environment |= {
            "BLOGWIRE_DATA_DIR": folder,
            "BLOGWIRE_PRIVATE_NETWORKS": "127.0.0.1/32",
            "BLOGWIRE_SITE_NAME": SITE_NAME,
            "BLOGWIRE_SITE_DESCRIPTION": SITE_DESCRIPTION,
        }
        sources = Path(folder, "blogs.txt")
        sources.write_text("\n".join(feeds))
        token = subprocess.check_output([*BLOGWIRE, "token", "demo"], env=environment, text=True).strip()
        # The first import ends before the server starts, so that no count is cached while it is half done.
        for command in (["add", str(sources)], ["poll", "--all"]):
            subprocess.run([*BLOGWIRE, *command], env=environment, check=True)
        with subprocess.Popen([*BLOGWIRE, "up", "--host", host, "--port", str(port)], env=environment) as up:
            try:
                yield up, Activity(origin_of(host, port), token)
            finally:
                up.terminate()
                up.wait()


def _wait_for_stories(up: subprocess.Popen[bytes], activity: Activity) -> None:
    while True:
        _wait(up, 0.3)
        with suppress(OSError, ValueError, KeyError):  # `up` does not listen yet, or something else has its port
            if activity.has_stories():
                return


def _wait(up: subprocess.Popen[bytes], seconds: float) -> None:
    """Pauses, and ends the demo if `up` ends meanwhile."""
    with suppress(subprocess.TimeoutExpired):
        sys.exit(up.wait(seconds))


def _stop(*_: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C would cut the tidying short
    sys.exit()


if __name__ == "__main__":
    main()
