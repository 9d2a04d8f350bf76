from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from aggregator.operations.startup import PreparedCommand
from aggregator.rules.blogrolls.documents import write_yaml
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.store.blogs.listed import members


class Command(PreparedCommand):
    help = "Prints the public blogs as a list that `apply` reads back unchanged."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--format",
            choices=("opml", "yaml"),
            default="opml",
            dest="form",
            help="the list's format (default: %(default)s)",
        )

    def handle(self, *args: Any, form: str, **options: Any) -> None:
        if form == "yaml":
            self.stdout.write(write_yaml(members(chosen_only=True)))
        else:
            self.stdout.write(write_opml(members(), settings.SITE_NAME).decode())
