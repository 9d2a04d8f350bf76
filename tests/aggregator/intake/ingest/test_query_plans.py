"""Storing holds the change log's lock, so none of its queries may read the whole table of posts."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.sites import item

pytestmark = pytest.mark.production

TEXT = "We took the early bus to the village, and walked up the hill before the rain came."


def nodes_of(plan):
    yield plan
    for child in plan.get("Plans", []):
        yield from nodes_of(child)


def reads_every_post(sql):
    """The table is tiny, so the planner is told to scan it only where no index can answer the query."""
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(f"EXPLAIN (FORMAT JSON) {sql}")
        (explained,) = cursor.fetchone()[0]
    scans = [node for node in nodes_of(explained["Plan"]) if node.get("Relation Name") == "aggregator_post"]
    return any(scan["Node Type"] == "Seq Scan" for scan in scans)


def test_new_posts_edits_and_copies_are_looked_up_by_an_index(member):
    first = member().publish(item("Shared", text=TEXT))
    second = member().publish(item("Own", guid="tag:a.example,2026:own"))
    with CaptureQueriesContext(connection) as queries:
        first.publish(item("New", guid="tag:a.example,2026:new"), item("Shared", text=TEXT))
        second.publish(item("Shared", text=TEXT), item("Own, edited", guid="tag:a.example,2026:own"))
    reads = [
        query["sql"] for query in queries if query["sql"].startswith("SELECT") and '"aggregator_post"' in query["sql"]
    ]
    assert len(reads) > 5
    assert [sql for sql in reads if reads_every_post(sql)] == []
