from typing import Any

from django.core.management import CommandParser

from aggregator.models import StaffToken
from aggregator.operations.startup import PreparedCommand
from aggregator.store.credentials import issue

MAX_NAME_LENGTH = 100


class Command(PreparedCommand):
    help = "Prints a new staff API token. It is stored hashed, so it cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="what to call it in admin")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        token = issue(StaffToken(name=name[:MAX_NAME_LENGTH]))
        self.stdout.write(token)
