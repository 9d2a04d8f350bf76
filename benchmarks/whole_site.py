"""Times the work that goes through all of a made-up site's posts or blogs, on both stacks."""

import argparse
import gzip
import time
from collections.abc import Callable
from io import BytesIO

from benchmarks.rig import STACKS, Rig, heading, row
from tests.support.instances import Instance
from tests.support.servers import eventually

RECOUNT = "from aggregator.operations.recounting import recount; recount()"
HIDDEN_POST = 5002
HIDDEN_BLOG = 2500
MAX_SECONDS = 1800


def seconds(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


def time_commands(site: Instance) -> dict[str, float]:
    def command(*args: str) -> float:
        def run() -> None:
            assert site.start(*args).wait(MAX_SECONDS) == 0, site.log.read_text()

        return seconds(run)

    return {
        "`export`": command("export"),
        "`backup`": command("backup", "backup.gz"),
        "Counting every post again, as an upgrade may": command("shell", "--no-imports", "-c", RECOUNT),
    }


def time_marking(site: Instance) -> dict[str, float]:
    token = site.call("readers/", {}).json()["token"]

    def request(path: str, body: object = None) -> None:
        assert site.call(path, body, token=token).status in (200, 204)

    return {
        "A reader marks everything read": seconds(lambda: request("me/read/", {"all": True})),
        "`me/unread/` after that": seconds(lambda: request("me/unread/")),
    }


def time_snapshot(site: Instance) -> dict[str, float]:
    """A removal is timed until the snapshot that is served no longer has the post."""
    staff = site.run("token", "benchmark").stdout.strip()

    def wait_until_current() -> None:
        head = site.call("changes/", token=staff).json()["cursor"]
        eventually(lambda: site.call("snapshot/", method="HEAD").headers["Blogwire-Cursor"] == head, MAX_SECONDS, 0.1)

    def remove(path: str, body: dict[str, object]) -> None:
        assert site.call(path, body, method="PATCH", token=staff).status == 200
        wait_until_current()

    worker = site.start("worker", "--beat", "--queues", "deliveries")
    times = {
        "The first snapshot": seconds(wait_until_current),
        "A hidden post leaves it": seconds(lambda: remove(f"posts/{HIDDEN_POST}/", {"hidden": True})),
        "A hidden blog leaves it": seconds(lambda: remove(f"blogs/{HIDDEN_BLOG}/", {"status": "hidden"})),
    }
    site.kill(worker)
    with gzip.open(BytesIO(site.call("snapshot/").body)) as lines:
        ids = {int(line.split(b",")[1][5:]) for line in lines if line.startswith(b'{"type":"post"')}
    assert HIDDEN_POST not in ids
    assert len(ids) == site.call("stats/", token=staff).json()["posts"]
    return times


def measure(site: Instance) -> dict[str, float]:
    times = time_commands(site)
    site.start("web")
    return times | time_marking(site) | time_snapshot(site)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000, help="a multiple of 5,000, and at least 10,000")
    posts = parser.parse_args().posts
    columns = []
    for embedded in STACKS.values():
        with Rig() as rig:
            columns.append(measure(rig.made_up_site(posts, embedded)))
    heading(f"{posts:,} posts, s", *STACKS)
    for name in columns[0]:
        row(name, *(f"{column[name]:.2f}" for column in columns))


if __name__ == "__main__":
    main()
