from typing import Any

from django.core.management import CommandError, CommandParser

from aggregator.intake.joining.sources import add_sources
from aggregator.operations.startup import PreparedCommand


class Command(PreparedCommand):
    help = "Adds blogs, by the address of a home page or a feed, or from a file that lists them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a blog's address, or a file that lists blogs")

    def handle(self, *args: Any, sources: list[str], **options: Any) -> None:
        if failures := add_sources(sources, self.stdout.write):
            raise CommandError("\n".join(map(str, failures)))
