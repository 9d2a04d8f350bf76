from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from aggregator.blogrolls.documents import write_yaml
from aggregator.blogrolls.opml import write_opml
from aggregator.blogs.listed import members
from aggregator.operations.startup import PreparedCommand


class Command(PreparedCommand):
    help = "Prints the public blogs as a list that `apply` reads back unchanged."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", choices=("opml", "yaml"), default="opml", dest="form", help="opml by default")

    def handle(self, *args: Any, form: str, **options: Any) -> None:
        if form == "yaml":
            self.stdout.write(write_yaml(members(chosen_only=True)))
        else:
            self.stdout.write(write_opml(members(), settings.SITE_NAME).decode())
