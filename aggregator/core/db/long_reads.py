"""Gives a long read one consistent view of the database, without blocking any writer."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

# `atomic()` will not do, because on SQLite it begins by taking the write lock.
BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@contextmanager
def read_only_transaction() -> Iterator[None]:
    """Runs the block in a read-only transaction.

    `QuerySet.iterator()` needs one. Without it, PgBouncer might look for the server-side cursor on another connection.
    """
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
