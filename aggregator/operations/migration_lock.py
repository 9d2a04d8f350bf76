"""Provides the lock that keeps processes that start together from migrating together."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import connection
from filelock import FileLock

PAUSE_SECONDS = 0.2  # This separates two tries for the lock, and two signs of life from its holder.
TRY_LOCK = "SELECT pg_try_advisory_xact_lock(hashtext('blogwire migrate'))"
# These replace the host's limits for one transaction. The first frees the lock of a machine that is cut off, and the
# second exists from PostgreSQL 17 on.
OWN_LIMITS = """
    SET LOCAL idle_in_transaction_session_timeout = '60s';
    SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'
"""


def migration_lock() -> AbstractContextManager[Any]:
    if connection.vendor == "sqlite":
        return FileLock(settings.DATA_DIR / "migrate.lock")
    return _advisory_lock()


@contextmanager
def _advisory_lock() -> Iterator[None]:
    """Holds a PostgreSQL lock on a second connection, since behind PgBouncer a lock lasts only for a transaction.

    A process that waits for the lock holds no transaction, and so none of the pool's connections.
    """
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        while True:
            cursor.execute(f"BEGIN; {OWN_LIMITS}")
            if cursor.execute(TRY_LOCK).fetchone()[0]:
                break
            cursor.execute("ROLLBACK")
            time.sleep(PAUSE_SECONDS)
        try:
            with _kept_busy(holder.connection):
                yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def _kept_busy(session: Any) -> Iterator[None]:
    """Keeps querying, since poolers and hosts end an idle transaction by rules that no setting of ours can lift."""
    done = threading.Event()

    def keep_asking() -> None:
        with suppress(session.Error):  # The holder's own next statement fails too, and reports it.
            while not done.wait(PAUSE_SECONDS):
                session.execute("SELECT 1")

    thread = threading.Thread(target=keep_asking, name="migration lock")
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
