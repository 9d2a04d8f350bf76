"""What finding costs: a first import beside that of an earlier commit, and `blogwire up` while it learns."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.farm import Farm
from benchmarks.rig import Rig, database_of, heading, megabytes, row, sql
from tests.support.instances import ROOT, Instance
from tests.support.servers import eventually

BLOGS, ROUNDS = 1000, 3
UNPOLLED = "SELECT 1 FROM aggregator_pollhealth WHERE last_polled_at IS NULL LIMIT 1"


def first_import(rig: Rig, farm: Farm, program: Path) -> float:
    """Seconds, with a worker, which also does whatever follows the change log meanwhile."""
    with rig.blogwire(program=(sys.executable, program)) as blogwire:
        (blogwire.folder / "farm.opml").write_bytes(farm.opml())
        blogwire.run("add", "farm.opml")
        sql(database := database_of(blogwire), "CHECKPOINT")
        started = time.monotonic()
        blogwire.start("worker")
        blogwire.start("beat")
        eventually(
            lambda: sql(database, "SELECT sum(post_count) FROM aggregator_blog") == [(farm.published(),)], 600, 0.3
        )
        return time.monotonic() - started


def beside(rig: Rig, farm: Farm, commit: str) -> None:
    earlier = Path(rig.enter_context(tempfile.TemporaryDirectory()))
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
    rounds = [[first_import(rig, farm, it / "manage.py") for it in (earlier, ROOT)] for _ in range(ROUNDS)]
    then, now = map(median, zip(*rounds, strict=True))
    heading("First import by one worker, s", commit, "This code", "Ratio", "Target")
    row("", then, now, f"{now / then:.2f}", "1.2")


def state(blogwire: Instance, job: str) -> dict[str, Any]:
    rows = sql(database_of(blogwire), f"SELECT CAST(state AS text) FROM aggregator_job WHERE name = '{job}'")
    return json.loads(rows[0][0]) if rows else {}


def refresh_seconds(blogwire: Instance, token: str) -> float:
    def polled_at() -> str:
        return blogwire.call("blogs/1/", token=token).json()["last_polled_at"]

    before, started = polled_at(), time.monotonic()
    blogwire.call("blogs/1/refresh/", {}, token=token)
    eventually(lambda: polled_at() != before, 60)
    return time.monotonic() - started


def learning(rig: Rig, farm: Farm, embedded: bool) -> None:
    with rig.blogwire(farm, embedded) as blogwire:
        token, database = blogwire.run("token", "benchmark").stdout.strip(), database_of(blogwire)
        up, peaks, waits = blogwire.start("up"), [0.0, 0.0], []

        def watch(phase: int) -> bool:
            blogwire.call("posts/")
            blogwire.graphql("{ posts { edges { node { title } } } }")
            peaks[phase] = max(peaks[phase], megabytes(up, "pss"))
            return not sql(database, UNPOLLED)

        eventually(lambda: watch(0), 600, 0.5)
        imported, ((head,),) = time.monotonic(), sql(database, "SELECT head FROM aggregator_changelog")
        while (learned := state(blogwire, "learning")).get("seen", 0) < head or learned["has_more"]:
            assert time.monotonic() < imported + 600
            watch(1)
            waits.append(refresh_seconds(blogwire, token))
        seconds = time.monotonic() - imported
        assert blogwire.call("posts/1/related/").json()["results"] and '"level":"error"' not in blogwire.log.read_text()
        row("Embedded" if embedded else "Production", seconds, *peaks, max(waits))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", metavar="COMMIT", help="to compare the first import with")
    commit = parser.parse_args().beside
    with Farm(BLOGS) as farm, Rig() as rig:
        heading(
            f"`up`, {farm.published():,} posts",
            "Learned after, s",
            "MB, importing",
            "MB, learning",
            "Slowest refresh, s",
        )
        for embedded in (True, False):
            learning(rig, farm, embedded)
        if commit:
            beside(rig, farm, commit)
