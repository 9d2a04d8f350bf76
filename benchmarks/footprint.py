"""Measures the memory of a worker, and the cost of a claim against the number of blogs due."""

from benchmarks.farm import Farm
from benchmarks.rig import Rig, heading, megabytes, row, sql
from tests.support.servers import eventually

BLOGS = 1000
ROUNDS = 50
COPIES = """
INSERT INTO {table} SELECT (jsonb_populate_record(one, jsonb_build_object('id', 1 + n, 'blog_id', 1 + n))).*
FROM {table} one, generate_series(1, %s) n
"""
TABLES = ("aggregator_blog", "aggregator_queueentry", "aggregator_pollhealth", "aggregator_feedmemory")
MAKE_DUE = """
UPDATE aggregator_queueentry SET state = 'scheduled', due_at = now() - blog_id * interval '1 ms',
    platform = CASE WHEN mod(blog_id, 2) = 0 THEN 'crowd.example' ELSE blog_id || '.example' END,
    tier = (ARRAY['hot', 'active', 'quiet', 'dormant'])[mod(blog_id / 2, 4) + 1]
"""
POLL_AGAIN = """
WITH healthy AS (UPDATE aggregator_pollhealth SET last_polled_at = NULL WHERE failures = 0 RETURNING blog_id)
UPDATE aggregator_queueentry SET due_at = now() WHERE blog_id IN (SELECT blog_id FROM healthy)
"""
CLAIMS = """
import statistics, time
from aggregator.models import QueueEntry
from aggregator.store.poll_queue.claiming import claim
times = []
for _ in range(12):
    started = time.perf_counter()
    blogs = claim(64).blogs
    times.append(time.perf_counter() - started)
    assert len(blogs) == 64
    QueueEntry.objects.filter(pk__in=[blog.pk for blog in blogs]).update(state="scheduled", due_at=None)
print(statistics.median(times) * 1000)
"""


def worker_memory(rig: Rig, farm: Farm) -> None:
    """Weighs a worker after each round of polls. One round in five finds a new post on every healthy blog."""
    blogwire = rig.blogwire(farm)
    database = blogwire.environment["DATABASE_URL"]
    worker = blogwire.start("worker")
    sizes = []
    blogwire.start("beat")
    for number in range(ROUNDS):
        if number % 5 == 4:
            farm.publish_everywhere()
        sql(database, POLL_AGAIN)
        eventually(
            lambda: not sql(database, "SELECT 1 FROM aggregator_pollhealth WHERE last_polled_at IS NULL LIMIT 1"),
            300,
            0.3,
        )
        sizes.append(megabytes(worker))
    assert sql(database, "SELECT count(*) FROM aggregator_post") == [(farm.published(),)]
    heading(
        "Worker, resident MB",
        *(f"{polls * len(farm.healthy):,} polls" for polls in range(10, ROUNDS + 1, 10)),
        "Highest",
    )
    row("", *sizes[9::10], max(sizes))
    blogwire.kill()


def claim_cost(rig: Rig) -> None:
    """Times a claim of 64 due blogs, where half of all blogs share one platform. Nothing is fetched."""
    costs = []
    for due in (2000, 200_000):
        blogwire = rig.blogwire(Farm(1))
        for table in TABLES:
            sql(blogwire.environment["DATABASE_URL"], COPIES.format(table=table), due)
        sql(blogwire.environment["DATABASE_URL"], MAKE_DUE)
        sql(blogwire.environment["DATABASE_URL"], "VACUUM ANALYZE")
        costs.append(float(blogwire.run("shell", "-v0", "-c", CLAIMS).stdout))
    heading("Claiming 64 blogs, ms", "2,000 due", "200,000 due", "Ratio")
    row("", *costs, f"{costs[1] / costs[0]:.2f}")


if __name__ == "__main__":
    with Farm(BLOGS) as farm, Rig() as rig:
        claim_cost(rig)
        worker_memory(rig, farm)
