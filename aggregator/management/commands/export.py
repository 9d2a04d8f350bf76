from typing import Any

from aggregator.blogrolls.opml import write_opml
from aggregator.blogs.adding import as_listed
from aggregator.operations.startup import PreparedCommand


class Command(PreparedCommand):
    help = "Prints the public blogs as OPML."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(write_opml(as_listed()).decode())
