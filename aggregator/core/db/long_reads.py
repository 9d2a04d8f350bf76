"""Reading more than memory should hold."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

# Not `atomic`, which on SQLite begins by taking the write lock.
BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@contextmanager
def one_moment() -> Iterator[None]:
    """`iterator()` needs this or a transaction: outside one, PgBouncer would look for its cursor on any connection."""
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
