"""Makes a new or older database ready, so that no command needs a step before it."""

from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from aggregator.core.catalogues import catalogues
from aggregator.core.errors import Refusal
from aggregator.operations import database_checks, recounting
from aggregator.operations.migration_lock import migration_lock
from aggregator.store.mirror import would_overwrite_own_blogs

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

    requires_system_checks: list[str] = []  # They import both APIs, which a worker or a short command does not need.

    def prepare(self) -> None:
        prepare()

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.prepare()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None


def prepare() -> None:
    """Checks the database and brings it up to date. Raises CommandError if it cannot be used."""
    with database_checks.naming_the_setting():
        database_checks.check_server()
        if connection.vendor == "sqlite":
            _open_sqlite_file()
        if _needs_migrating() or not recounting.is_current() or _unset_settings():
            with migration_lock():
                _bring_up_to_date()
    if would_overwrite_own_blogs():
        raise CommandError(
            "BLOGWIRE_UPSTREAM is set, but this database has blogs of its own. Give the mirror a new one."
        )


def check_catalogues() -> None:
    """Raises CommandError for a wrong catalogue, which would otherwise fail every page and email."""
    try:
        catalogues()
    except ImproperlyConfigured as error:
        raise CommandError(error) from None


def _open_sqlite_file() -> None:
    """Connects while no other process is starting, because the first connection puts a new file into WAL mode.

    When two processes try that together, SQLite refuses one with "database is locked" and does not let it wait.
    """
    with migration_lock():
        connection.ensure_connection()


def _bring_up_to_date() -> None:
    """Does each step only if it is still needed, since another process may have done it while this one waited."""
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
    """Compares the migrations' file names with those applied. Loading them would slow a short command by a tenth."""
    wanted = set()
    for app in apps.get_app_configs():
        for file in Path(app.path, "migrations").glob("[0-9]*.py"):
            wanted.add((app.label, file.stem))
    applied = MigrationRecorder(connection).applied_migrations()
    return not wanted.issubset(applied)


def _unset_settings() -> list[str]:
    """Returns those of ROLE_SETTINGS that the role has no value for. A value that the operator chose is left alone."""
    if connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        cursor.execute(SET_FOR_THIS_ROLE)
        return sorted(ROLE_SETTINGS.keys() - {name for (name,) in cursor.fetchall()})
