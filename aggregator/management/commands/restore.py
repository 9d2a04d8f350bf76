from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import DatabaseError

from aggregator.models import Blog, Post
from aggregator.operations.backups.restoring import restore
from aggregator.operations.startup import PreparedCommand


class Command(PreparedCommand):
    help = "Makes the database equal to a backup, or changes nothing. Stop the site first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a backup, or - for standard input")
        parser.add_argument("--replace", action="store_true", help="discard what the database holds")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        try:
            restore(file, replace=replace)
        except (OSError, DatabaseError) as error:
            raise CommandError(f"Nothing was restored. {error}") from None
        self.stdout.write(f"Restored {Blog.objects.count()} blogs and {Post.objects.count()} posts.")
