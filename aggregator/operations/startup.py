"""Making a new or older database ready, so that no command needs a step before it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from aggregator.core.errors import Refusal
from aggregator.stats import recounting
from aggregator.sync.mirroring import would_overwrite_own_blogs

OLDEST_SQLITE = (3, 35)  # the first with RETURNING


class PreparedCommand(BaseCommand):
    """A command that finds its database migrated, and reports a refusal without a traceback."""

    requires_system_checks: list[str] = []  # they import both APIs, which a worker or a short command does not need

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            prepare()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None


def prepare() -> None:
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise CommandError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Blogwire needs 3.35 or later. Or set DATABASE_URL."
        )
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
            if not recounting.is_current():
                recounting.recount()
    except OperationalError as error:
        source = "DATABASE_URL" if connection.vendor == "postgresql" else "BLOGWIRE_DATA_DIR"
        raise CommandError(f"The database named by {source} cannot be used: {error}") from None
    if would_overwrite_own_blogs():
        raise CommandError(
            "BLOGWIRE_UPSTREAM is set, but this database has blogs of its own. Give the mirror a new one."
        )


@contextmanager
def _alone() -> Iterator[None]:
    """Processes that start together must not migrate together."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('blogwire migrate'))")
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('blogwire migrate'))")
