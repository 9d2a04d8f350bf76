from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from filelock import FileLock

from aggregator.models import Blog
from aggregator.operations import retention
from aggregator.operations.moderation import decisions
from aggregator.operations.startup import PreparedCommand
from aggregator.outputs.publishing.folder import write_folder
from aggregator.outputs.publishing.pages import site_files
from aggregator.outputs.publishing.theme import Theme
from aggregator.store.mirror import is_mirror
from aggregator.store.posts import blog_work, resanitising

SHOWN = 20  # of each kind of decision


class Command(PreparedCommand):
    help = "Writes the site as a folder of pages and feeds, for any static host."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER")
        parser.add_argument("--templates", type=Path, metavar="DIR", help="files that take the place of Blogwire's")

    def handle(self, *args: Any, folder: Path, templates: Path | None, **options: Any) -> None:
        theme = Theme(templates)
        if templates and folder.resolve().is_relative_to(templates.resolve()):
            raise CommandError("The site would be written among its own templates. Give each a folder of its own.")
        if not is_mirror():  # there may be no worker to do these, and each decides what the pages show
            for job in (retention.prune, blog_work.finish, resanitising.resanitise_posts):
                job()
        try:
            with FileLock(settings.DATA_DIR / "publish.lock"):
                written = write_folder(folder, site_files(theme))
        except OSError as error:
            raise CommandError(f"{error.filename or folder}: {error.strerror}.") from None
        self.stdout.write(f"{folder}: {written.changed} written, {written.same} unchanged, {written.deleted} deleted")
        for group in decisions.waiting(SHOWN):  # nor any admin to look at the dashboard
            for decision in group.first:
                if isinstance(blog := decision.row, Blog):
                    self.stdout.write(f"{group.heading}: {blog} ({blog.feed_in_words}): {decision.why}")
        if not settings.SITE_URL:
            self.stderr.write("Set BLOGWIRE_SITE_URL to where this folder is served, so that its feeds can say so.")
