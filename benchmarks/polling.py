"""Times `blogwire poll --all` beside Miniflux, on one farm and one PostgreSQL."""

import time
from collections.abc import Callable
from statistics import median

from benchmarks.farm import POSTS_IN_A_FEED, Farm
from benchmarks.rig import Miniflux, Rig, database_of, heading, miniflux_parser, row, sql

BLOGS = 1000
# The targets are ratios to Miniflux's speed in the same run, on a bare farm.
TARGET_FOR_A_FIRST_IMPORT = 1.4
TARGET_FOR_ONE_NEW_POST = 5
FAILING = "SELECT blog_id FROM aggregator_pollhealth WHERE failures > 0"


class Comparison:
    def __init__(self, rig: Rig, farm: Farm, program: str) -> None:
        self.farm = farm
        self.blogwire = rig.blogwire(farm)
        self.miniflux = Miniflux(program, rig, farm)
        self.database = database_of(self.blogwire)

    def poll(self) -> float:
        started = time.monotonic()
        self.blogwire.run("poll", "--all")
        return time.monotonic() - started

    def compare(
        self, name: str, rounds: int, before: Callable[[], object] | None = None, target: float | None = None
    ) -> None:
        """Prints one row. Each command is timed whole, with its start-up and its wait for the last dead domain.

        `before` runs before each round. Without it no feed changes, so every answer must be a 304.
        """
        ours: list[float] = []
        theirs: list[float] = []
        healthy = len(self.farm.healthy)
        for _ in range(rounds):
            self.farm.not_modified.value = 0
            if before:
                before()
            for times, run in ((ours, self.poll), (theirs, self.miniflux.refresh)):
                sql(self.database, "CHECKPOINT")  # so that neither pays for the other's writes
                times.append(run())
            assert self.farm.not_modified.value == (0 if before else 2 * healthy)
            assert sql(self.database, "SELECT count(*) FROM aggregator_pollhealth WHERE last_error = ''") == [
                (healthy,)
            ]
            counts = sql(self.database, "SELECT count(*) FROM aggregator_post")
            counts += sql(self.miniflux.database, "SELECT count(*) FROM entries")
            assert counts == [(self.farm.published(),)] * 2, counts
        ratio = median(theirs) / median(ours)
        shown_target = str(target) if target and self.farm.bare else ""
        row(name, healthy / median(ours), healthy / median(theirs), f"{ratio:.2f}", shown_target)

    def run(self) -> None:
        heading("Healthy feeds a second", "Blogwire", "Miniflux", "Ratio", "Target")
        self.compare(f"First import, {POSTS_IN_A_FEED} posts each", 1, lambda: None, TARGET_FOR_A_FIRST_IMPORT)
        for database in (self.database, self.miniflux.database):
            sql(database, "VACUUM ANALYZE")
        self.compare("One new post each", 3, self.farm.publish_everywhere, TARGET_FOR_ONE_NEW_POST)
        # The dead domains are switched off, or the wait for them would be all that the next rows measured.
        sql(self.database, f"UPDATE aggregator_queueentry SET due_at = NULL WHERE blog_id IN ({FAILING})")
        sql(self.miniflux.database, "UPDATE feeds SET disabled = true WHERE parsing_error_count > 0")
        self.compare("304, with no dead domain", 5)
        self.farm.delay.value = 1
        self.compare("The same, every host taking a second", 1)


if __name__ == "__main__":
    parser = miniflux_parser(__doc__)
    parser.add_argument("--bare", action="store_true", help="on IP addresses, with no TLS and no dead domains")
    arguments = parser.parse_args()
    with Farm(BLOGS, bare=arguments.bare) as farm, Rig() as rig:
        Comparison(rig, farm, arguments.miniflux).run()
