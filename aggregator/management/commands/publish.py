from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser
from filelock import FileLock

from aggregator.models import Blog, Post
from aggregator.operations import retention
from aggregator.operations.moderation import decisions
from aggregator.operations.startup import PreparedCommand, check_catalogues
from aggregator.outputs.publishing.pages import publish
from aggregator.outputs.publishing.theme import Theme
from aggregator.store.mirror import is_mirror
from aggregator.store.posts import blog_work, resanitising

MAX_DECISIONS_OF_EACH_KIND = 20


class Command(PreparedCommand):
    help = "Writes the site as a folder of pages and feeds, for any static host."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="FOLDER", help="the folder to write the site into")
        parser.add_argument("--templates", type=Path, metavar="DIR", help="files that take the place of Blogwire's")

    def handle(self, *args: Any, folder: Path, templates: Path | None, **options: Any) -> None:
        check_catalogues()
        theme = Theme(templates)
        if templates and folder.resolve().is_relative_to(templates.resolve()):
            raise CommandError("The site would be written among its own templates. Give each a folder of its own.")
        if not is_mirror():  # There may be no worker to do these jobs, and each affects what the pages show.
            retention.prune()
            blog_work.finish()
            resanitising.resanitise_posts()
        try:
            with FileLock(settings.DATA_DIR / "publish.lock"):
                written = publish(folder, theme)
        except OSError as error:
            raise CommandError(f"{error.filename or folder}: {error.strerror}.") from None
        self.stdout.write(f"{folder}: {written.changed} written, {written.same} unchanged, {written.deleted} deleted")
        self._print_waiting_decisions()
        if not settings.SITE_URL:
            self.stderr.write("Set BLOGWIRE_SITE_URL to where this folder is served. Its feeds and sitemap need that.")

    def _print_waiting_decisions(self) -> None:
        """Lists the blogs and posts that wait for a moderator, since a published site may have no admin dashboard."""
        for group in decisions.waiting(MAX_DECISIONS_OF_EACH_KIND):
            for decision in group.first:
                row = decision.row
                if isinstance(row, Blog):
                    self.stdout.write(f"{group.heading}: {row} ({row.feed_in_words}): {decision.why}")
                elif isinstance(row, Post):
                    self.stdout.write(f"{group.heading}: {decision.name} ({row.blog.feed_in_words}): {decision.why}")
