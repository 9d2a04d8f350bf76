from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection

from aggregator.core.errors import Refusal
from aggregator.operations.backups.saving import save
from aggregator.operations.startup import prepare


class Command(BaseCommand):
    help = "Writes the whole database to one file, which restores on either stack. The site may be running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the file to write")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            if not connection.introspection.table_names():  # An older database is saved as it is, not migrated.
                prepare()
            save(file)
        except (Refusal, OSError, DatabaseError) as error:
            raise CommandError(f"No backup was written. {error}") from None
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1_000_000:.1f} MB).")
