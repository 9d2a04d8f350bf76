"""Makes the database equal to a backup, in one transaction."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Max, Model
from django.utils import timezone

from aggregator.core.db.statistics import refresh_statistics
from aggregator.core.errors import Conflict, Invalid
from aggregator.models import Announcer, Blog, ClientKey, Job, QueueEntry, QueueState, Reader, StaffToken, Webhook
from aggregator.models.sync import new_generation
from aggregator.operations import recounting
from aggregator.operations.backups.tables import END, FORMAT, MAX_ROWS_IN_MEMORY, tables_of
from aggregator.operations.last_ids import set_last_id
from aggregator.outputs.announcements import announcers
from aggregator.store.changelog.recording import locked_log

OUR_TABLE_PREFIXES = ("aggregator_", "auth_", "django_")
SIGNS_OF_DAMAGE = (gzip.BadGzipFile, zlib.error, EOFError, StopIteration, LookupError, TypeError, ValueError)


def restore(path: Path, *, replace: bool) -> None:
    """Restores the backup at `path`, or from standard input if that is `-`."""
    if not replace and _holds_data():
        raise Conflict("This database holds data. Add --replace to discard it.")
    source = sys.stdin.buffer if str(path) == "-" else path
    # SQLite changes a schema inside a transaction only if foreign keys were switched off outside it.
    with gzip.open(source) as file, connection.constraint_checks_disabled(), transaction.atomic():
        lines = map(orjson.loads, file)
        try:
            header = next(lines)
            if header["format"] != FORMAT:
                raise ValueError
            migrations = {(app, name) for app, name in header["migrations"]}
            tables = _create_empty_tables(migrations)
            _load(lines, tables)
        except SIGNS_OF_DAMAGE as error:
            raise Invalid(str(path), "this is not a whole Blogwire backup. Nothing was changed.") from error
        connection.check_constraints()
        call_command("migrate", verbosity=0, skip_checks=True)
        if not recounting.is_current():
            recounting.recount()
        _start_generation()
        _end_leases()
        announcers.note_restore()
    refresh_statistics()
    if connection.vendor == "postgresql":  # It would do this by itself, but not before the site is back.
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")


def _holds_data() -> bool:
    return any(model.objects.exists() for model in (Blog, Reader, StaffToken, ClientKey, Webhook, Announcer, User))


def _create_empty_tables(migrations: set[tuple[str, str]]) -> dict[str, type[Model]]:
    """Builds the schema anew, as it was at the backup. The full-text index then fills as the rows arrive."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(OUR_TABLE_PREFIXES):
                cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}{cascade}")
    executor = MigrationExecutor(connection)
    if migrations - set(executor.loader.graph.nodes):
        raise Conflict("A later version of Blogwire made this backup. Restore it with that version.")
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [(step, backwards) for step, backwards in everything if (step.app_label, step.name) in migrations]
    tables = tables_of(executor.migrate([], plan))
    # Some migrations add rows, and the backup has its own copies of them.
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables)))
    return tables


def _load(lines: Iterator[Any], tables: dict[str, type[Model]]) -> None:
    """Inserts the rows of a backup. Raises EOFError if the mark of its end is missing."""
    heading: dict[str, Any] = {}
    for line_type, group in groupby(lines, type):
        if line_type is dict:
            for heading in group:  # The heading of an empty table is followed at once by the next.
                if heading.get("last_id"):
                    set_last_id(heading["table"], heading["last_id"])
        else:
            _insert(tables[heading["table"]], heading["columns"], group)
    if heading != END:
        raise EOFError


def _insert(model: type[Model], columns: list[str], rows: Iterator[list[Any]]) -> None:
    instances = (model(**dict(zip(columns, row, strict=True))) for row in rows)
    while batch := list(islice(instances, MAX_ROWS_IN_MEMORY)):
        model._base_manager.bulk_create(batch)


def _start_generation() -> None:
    """Starts a new generation of the change log, since clients may hold cursors from after the backup was made.

    The old generation ends at the backup's last change and last mark, which no clock's error can move.
    """
    log = locked_log()
    last_mark = Reader.objects.aggregate(last=Max("last_mark", default=0))["last"]
    log.past_generations[log.generation] = [log.head, last_mark]
    log.generation = new_generation()
    log.save()


def _end_leases() -> None:
    QueueEntry.objects.filter(state=QueueState.LEASED).reschedule(timezone.now())
    Job.objects.update(held_until=None)
