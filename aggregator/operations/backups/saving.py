"""Writes a backup while the site runs."""

import gzip
import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import mkstemp
from typing import IO

import orjson
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from aggregator.core.db.long_reads import read_only_transaction
from aggregator.core.errors import Conflict
from aggregator.operations.backups.tables import END, FORMAT, MAX_ROWS_IN_MEMORY, tables_of
from aggregator.operations.last_ids import last_id


def save(path: Path) -> None:
    with _replacing(path.resolve()) as file, gzip.open(file, "wb", compresslevel=3) as out, closing(_lines()) as lines:
        for line in lines:
            out.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


def _lines() -> Generator[object]:
    """Yields a backup's lines. Tables are read as their applied migrations left them, even before an upgrade."""
    with read_only_transaction():
        loader = MigrationLoader(connection)
        applied = sorted(loader.applied_migrations)
        if set(applied) - set(loader.graph.nodes):
            raise Conflict("A later version of Blogwire has migrated this database. Back it up with that version.")
        yield {"format": FORMAT, "migrations": applied}
        for table, model in tables_of(loader.graph.make_state(applied)).items():
            columns = [field.attname for field in model._meta.concrete_fields]
            yield {"table": table, "columns": columns, "last_id": last_id(model)}
            yield from model._base_manager.order_by().values_list(*columns).iterator(MAX_ROWS_IN_MEMORY)
        yield END


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yields a draft that only its owner can read, and that replaces `path` once it is whole and on the disk."""
    if path.exists() and not path.is_file():
        raise Conflict(f"{path} is not a file.")
    descriptor, name = mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".draft")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
