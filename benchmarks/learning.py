"""What `blogwire up` costs while it imports and then learns."""

import json
import time
from typing import Any

from benchmarks.farm import Farm
from benchmarks.rig import Rig, database_of, heading, megabytes, row, sql
from tests.support.instances import Instance
from tests.support.servers import eventually

BLOGS = 1000
UNPOLLED = "SELECT 1 FROM aggregator_pollhealth WHERE last_polled_at IS NULL LIMIT 1"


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
        assert blogwire.call("posts/1/related/").json()["results"]
        assert '"level":"error"' not in blogwire.log.read_text()
        row("Embedded" if embedded else "Production", seconds, *peaks, max(waits))


if __name__ == "__main__":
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
