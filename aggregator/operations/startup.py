"""Making a new or older database ready, so that no command needs a step before it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from aggregator.core.errors import Refusal
from aggregator.site.mirror import would_overwrite_own_blogs
from aggregator.stats import recounting

OLDEST_SQLITE = (3, 35)  # the first with RETURNING
# Every query here reads a few rows by index. PostgreSQL's defaults, made for reports on spinning disks, would compile
# some of them and scan a new table whole for others. They are kept with the role: PgBouncer would not pass them on.
ROLE_SETTINGS = {"jit": "off", "random_page_cost": "1.1"}
SET_FOR_THIS_ROLE = """
    SELECT split_part(unnest(setconfig), '=', 1) FROM pg_db_role_setting
    WHERE setrole = (SELECT oid FROM pg_roles WHERE rolname = session_user)
        AND setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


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
        if _needs_migrating() or not recounting.is_current() or _unset_settings():
            with _alone():
                _bring_up_to_date()
    except OperationalError as error:
        source = "DATABASE_URL" if connection.vendor == "postgresql" else "BLOGWIRE_DATA_DIR"
        raise CommandError(f"The database named by {source} cannot be used: {error}") from None
    if would_overwrite_own_blogs():
        raise CommandError(
            "BLOGWIRE_UPSTREAM is set, but this database has blogs of its own. Give the mirror a new one."
        )


def _bring_up_to_date() -> None:
    """Another process may just have done so."""
    with connection.cursor() as cursor:
        for name in _unset_settings():
            database = connection.ops.quote_name(cursor.execute("SELECT current_database()").fetchone()[0])
            cursor.execute(f"ALTER ROLE SESSION_USER IN DATABASE {database} SET {name} = %s", [ROLE_SETTINGS[name]])
            cursor.execute(f"SET {name} = %s", [ROLE_SETTINGS[name]])
    if _needs_migrating():
        call_command("migrate", verbosity=0, skip_checks=True)
    if not recounting.is_current():
        recounting.recount()


def _needs_migrating() -> bool:
    """By their names alone: loading them would take a tenth of the time of a short command."""
    folders = {app.label: Path(app.path, "migrations") for app in apps.get_app_configs()}
    wanted = {(label, file.stem) for label, folder in folders.items() for file in folder.glob("[0-9]*.py")}
    return bool(wanted - MigrationRecorder(connection).applied_migrations().keys())


def _unset_settings() -> list[str]:
    """One that the operator has given another value is left at that."""
    if connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        cursor.execute(SET_FOR_THIS_ROLE)
        return sorted(ROLE_SETTINGS.keys() - {name for (name,) in cursor.fetchall()})


@contextmanager
def _alone() -> Iterator[None]:
    """Processes that start together must not migrate together.

    Behind PgBouncer a lock lasts only for a transaction, so a second connection holds it. Those who wait hold none.
    """
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with closing(connection.copy()) as holder, holder.cursor() as cursor:
        while True:
            cursor.execute("BEGIN")
            if cursor.execute("SELECT pg_try_advisory_xact_lock(hashtext('blogwire migrate'))").fetchone()[0]:
                break
            cursor.execute("ROLLBACK")
            time.sleep(0.2)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
