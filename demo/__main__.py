"""`python -m demo`: runs the real `blogwire up` on the sample blogs, in a folder that goes when it stops."""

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

from demo.community import Community
from demo.samples import Samples
from demo.servers import origin_of, serve_blogs, serve_site

BLOGWIRE = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PAUSE, SLOWING = 6, 1.09  # seconds before the second post; each later pause is longer, so that they last an hour
NAME = "Island Blogs"


def main() -> None:
    parser = argparse.ArgumentParser("python -m demo", description="Runs Blogwire offline, on sample blogs.")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument(
        "--port",
        type=int,
        default=8000,
        help="the API's port; the site and the blogs take the next two (default: %(default)s)",
    )
    options = parser.parse_args()
    for number in STOP_SIGNALS:
        signal.signal(number, _stop)

    samples = Samples(datetime.now(UTC))
    site = serve_site(options.host, options.port + 1, options.port)
    origin = serve_blogs(samples.blogs, options.port + 2)
    feeds = {slug: f"{origin}/{slug}/feed.xml" for slug in samples.blogs}
    with _blogwire(options.host, options.port, site, list(feeds.values())) as (up, community):
        _await_stories(up, community)
        community.click(60)
        print(f"\nThe community's site is at {site}/\n", flush=True)
        for turn, draft in enumerate(samples.to_come):
            samples.publish(draft, datetime.now(UTC))
            with suppress(OSError):  # `up` starts a web process again if it dies
                community.refresh(feeds[draft.blog.slug])
                community.click(2)
            _wait(up, PAUSE * SLOWING**turn)
        print("The sample blogs have nothing more to say. Blogwire runs on until Ctrl-C.", flush=True)
        sys.exit(up.wait())


@contextmanager
def _blogwire(host: str, port: int, site: str, feeds: list[str]) -> Iterator[tuple[subprocess.Popen[bytes], Community]]:
    with TemporaryDirectory(prefix="blogwire-demo-") as folder:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("BLOGWIRE_") and name not in ("DATABASE_URL", "REDIS_URL")
        } | {"BLOGWIRE_DATA_DIR": folder, "BLOGWIRE_PRIVATE_NETWORKS": "127.0.0.1/32"}
        environment |= {"BLOGWIRE_SITE_NAME": NAME, "BLOGWIRE_SITE_URL": site}
        (sources := Path(folder, "blogs.txt")).write_text("\n".join(feeds))
        token = subprocess.check_output([*BLOGWIRE, "token", "demo"], env=environment, text=True).strip()
        for command in (["add", str(sources)], ["poll", "--all"]):  # first, so that no count is cached half done
            subprocess.run([*BLOGWIRE, *command], env=environment, check=True)
        with subprocess.Popen([*BLOGWIRE, "up", "--host", host, "--port", str(port)], env=environment) as up:
            try:
                yield up, Community(origin_of(host, port), token)
            finally:
                up.terminate()
                up.wait()


def _await_stories(up: subprocess.Popen[bytes], community: Community) -> None:
    while True:
        _wait(up, 0.3)
        with suppress(OSError, ValueError, KeyError):  # it does not listen yet, or something else has its port
            if community.has_stories():
                return


def _wait(up: subprocess.Popen[bytes], seconds: float) -> None:
    with suppress(subprocess.TimeoutExpired):
        sys.exit(up.wait(seconds))


def _stop(*_: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C would cut the tidying short
    sys.exit()


if __name__ == "__main__":
    main()
