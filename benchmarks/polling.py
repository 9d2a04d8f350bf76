"""`blogwire poll --all` beside Miniflux, on one farm and one PostgreSQL."""

import time
from collections.abc import Callable
from statistics import median

from benchmarks.farm import SHOWN, Farm
from benchmarks.rig import Miniflux, Rig, heading, miniflux_argument, row, sql

BLOGS = 1000


def main(program: str) -> None:
    with Farm(BLOGS) as farm, Rig() as rig:
        blogwire, miniflux = rig.blogwire(farm), Miniflux(program, rig, farm)
        database = blogwire.environment["DATABASE_URL"]

        def poll(start_up: bool) -> float:
            started = time.monotonic()
            report = blogwire.run("poll", "--all").stdout
            assert f"Polled {BLOGS} blogs" in report and " 0 failed" in report, report
            return time.monotonic() - started if start_up else float(report.split(" in ")[1].split()[0])

        def compare(
            name: str, target: float, rounds: int, before: Callable[[], object] | None, start_up: bool = True
        ) -> None:
            ours: list[float] = []
            theirs: list[float] = []
            for _ in range(rounds):
                farm.not_modified.value = 0
                if before:
                    before()
                for times, run in ((ours, lambda: poll(start_up)), (theirs, miniflux.refresh)):
                    sql(database, "CHECKPOINT")  # so that neither pays for the other's writes
                    times.append(run())
                assert farm.not_modified.value == (0 if before else 2 * BLOGS)
                counts = sql(database, "SELECT count(*) FROM aggregator_post") + sql(
                    miniflux.database, "SELECT count(*) FROM entries"
                )
                assert counts == [(sum(farm.posts),)] * 2, counts
            row(name, BLOGS / median(ours), BLOGS / median(theirs), f"{median(theirs) / median(ours):.2f}", target)

        heading("Feeds a second", "Blogwire", "Miniflux", "Ratio", "Target")
        compare(f"First import, {SHOWN} posts each", 1, 1, lambda: None)
        for each in (database, miniflux.database):
            sql(each, "VACUUM ANALYZE")
        compare("One new post each", 2, 3, farm.publish_everywhere)
        compare("304, without Blogwire's start-up", 0.5, 5, None, start_up=False)
        farm.delay.value = 1
        compare("304, every host taking a second", 3, 1, None)


if __name__ == "__main__":
    main(miniflux_argument(__doc__))
