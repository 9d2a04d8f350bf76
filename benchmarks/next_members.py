"""Measures the suggesting of members on both stacks, on an archive of real posts.

No worker runs, so nothing is requested from the blogs that the archive names.
"""

import argparse
import statistics
import time
from pathlib import Path

from benchmarks.rig import STACKS, Rig, heading, row

ROUNDS = 7


def table_kilobytes(table: str) -> int:
    """Returns the size of a table with its indexes."""
    from django.db import connection

    statement = "SELECT pg_total_relation_size(%s)"
    if connection.vendor == "sqlite":
        statement = "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name = %s"
    with connection.cursor() as cursor:
        cursor.execute(statement, [table])
        return cursor.fetchone()[0] // 1000


def read_links() -> None:
    from aggregator.store.changelog import catching_up
    from aggregator.store.posts import mentions

    catching_up.IMPORT_CHANGES = 10**9  # The job would otherwise wait to see whether the import goes on.
    mentions.update_links()


def measure(name: str) -> None:
    """Prints a site's row. This and the functions above run in `blogwire shell`, where the models can be imported."""
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    from aggregator.models import OutsideLink

    connection.cursor().execute("ANALYZE")
    admin = Client(SERVER_NAME="localhost")
    admin.force_login(User.objects.create_superuser("admin"))
    times = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        response = admin.get("/admin/aggregator/excludedsite/")
        times.append(time.perf_counter() - started)
        assert b" members</span>" in response.content
    sizes = [table_kilobytes(f"aggregator_{table}") for table in ("outsidelink", "post")]
    row(name, OutsideLink.objects.count(), *sizes, 1000 * statistics.median(times))


def main(archive: Path) -> None:
    with Rig() as rig:
        heading("Stack", "Stored links", "Their kB", "The posts' kB", "The list, ms")
        for stack, embedded in STACKS.items():
            blogwire = rig.blogwire(embedded=embedded)
            blogwire.run("load", "--add", archive.resolve())
            script = f"from benchmarks.next_members import *; read_links(); measure('{stack}')"
            print(blogwire.run("shell", "--no-imports", "-c", script).stdout, end="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a file that `blogwire load` takes")
    main(parser.parse_args().archive)
