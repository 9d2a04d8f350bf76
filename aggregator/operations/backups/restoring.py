"""Making the database equal to a backup, in one transaction."""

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

from aggregator.core.errors import Conflict, Invalid
from aggregator.models import Blog, ClientKey, Job, QueueEntry, QueueState, Reader, StaffToken, Webhook
from aggregator.models.sync import new_generation
from aggregator.operations import recounting
from aggregator.operations.backups.tables import END, FORMAT, STEP, tables_of
from aggregator.operations.last_ids import set_last_id
from aggregator.store.changelog.recording import locked_log

OUR_TABLES = ("aggregator_", "auth_", "django_")
DAMAGE = (gzip.BadGzipFile, zlib.error, EOFError, StopIteration, LookupError, TypeError, ValueError)


def restore(path: Path, *, replace: bool) -> None:
    """A path of `-` means standard input."""
    if not replace and any(it.objects.exists() for it in (Blog, Reader, StaffToken, ClientKey, Webhook, User)):
        raise Conflict("This database holds data. Add --replace to discard it.")
    source = sys.stdin.buffer if str(path) == "-" else path
    # SQLite changes a schema inside a transaction only if foreign keys were switched off outside it.
    with gzip.open(source) as file, connection.constraint_checks_disabled(), transaction.atomic():
        lines = map(orjson.loads, file)
        try:
            header = next(lines)
            if header["format"] != FORMAT:
                raise ValueError
            _load(lines, _empty_tables({(app, name) for app, name in header["migrations"]}))
        except DAMAGE as error:
            raise Invalid(str(path), "this is not a whole Blogwire backup. Nothing was changed.") from error
        connection.check_constraints()
        call_command("migrate", verbosity=0, skip_checks=True)
        if not recounting.is_current():
            recounting.recount()
        _start_generation()
        _end_leases()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _empty_tables(migrations: set[tuple[str, str]]) -> dict[str, type[Model]]:
    """Builds the schema anew, as it was at the backup. The full-text index then fills as the rows arrive."""
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(OUR_TABLES):
                cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)}{cascade}")
    executor = MigrationExecutor(connection)
    if migrations - set(executor.loader.graph.nodes):
        raise Conflict("A later version of Blogwire made this backup. Restore it with that version.")
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [(step, backwards) for step, backwards in everything if (step.app_label, step.name) in migrations]
    tables = tables_of(executor.migrate([], plan))
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables)))  # rows that migrations add
    return tables


def _load(lines: Iterator[Any], tables: dict[str, type[Model]]) -> None:
    about: dict[str, Any] = {}
    for kind, run in groupby(lines, type):
        if kind is dict:
            for about in run:
                if about.get("last_id"):
                    set_last_id(about["table"], about["last_id"])
            continue
        model = tables[about["table"]]
        while rows := [model(**dict(zip(about["columns"], row, strict=True))) for row in islice(run, STEP)]:
            model._base_manager.bulk_create(rows)
    if about != END:
        raise EOFError


def _start_generation() -> None:
    """The old generation ends at the backup's last change and last mark, which no clock's error can move."""
    log = locked_log()
    log.past_generations[log.generation] = [
        log.head,
        Reader.objects.aggregate(last=Max("last_mark", default=0))["last"],
    ]
    log.generation = new_generation()
    log.save()


def _end_leases() -> None:
    QueueEntry.objects.filter(state=QueueState.LEASED).reschedule(timezone.now())
    Job.objects.update(held_until=None)
