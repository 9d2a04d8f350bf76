"""Measures what `blogwire up` costs while it imports and then learns."""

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

    before = polled_at()
    started = time.monotonic()
    blogwire.call("blogs/1/refresh/", {}, token=token)
    eventually(lambda: polled_at() != before, 60)
    return time.monotonic() - started


def learning(rig: Rig, farm: Farm, embedded: bool) -> None:
    with rig.blogwire(farm, embedded) as blogwire:
        token = blogwire.run("token", "benchmark").stdout.strip()
        database = database_of(blogwire)
        up = blogwire.start("up")
        peak_megabytes = {"importing": 0.0, "learning": 0.0}
        waits = []

        def read_and_weigh(phase: str) -> None:
            blogwire.call("posts/")
            blogwire.graphql("{ posts { edges { node { title } } } }")
            peak_megabytes[phase] = max(peak_megabytes[phase], megabytes(up, "pss"))

        def has_imported() -> bool:
            read_and_weigh("importing")
            return not sql(database, UNPOLLED)

        def has_learned(head: int) -> bool:
            progress = state(blogwire, "learning")
            words = state(blogwire, "vocabulary")
            has_vocabulary = words.get("seen", 0) >= head and not words["before"]
            return has_vocabulary and progress.get("seen", 0) >= head and not progress["has_more"]

        eventually(has_imported, 600, 0.5)
        imported = time.monotonic()
        head = sql(database, "SELECT head FROM aggregator_changelog")[0][0]
        while not has_learned(head):
            assert time.monotonic() < imported + 600
            read_and_weigh("learning")
            waits.append(refresh_seconds(blogwire, token))
        seconds = time.monotonic() - imported
        assert blogwire.call("posts/1/related/").status == 200
        assert '"level":"error"' not in blogwire.log.read_text()
        row("Embedded" if embedded else "Production", seconds, *peak_megabytes.values(), max(waits))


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
