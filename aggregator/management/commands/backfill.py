from typing import Any

from django.core.management import CommandError, CommandParser
from django.db.models import Q

from aggregator.intake.archives.backfilling import BackfillResult, backfill
from aggregator.intake.polling import loop
from aggregator.management.progress import progress
from aggregator.models import Blog
from aggregator.operations.startup import PreparedCommand
from aggregator.store.blogs.lookup import the_blog_at
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.posts import articles


class Command(PreparedCommand):
    help = "Stores the older posts of all active blogs, or of those named, from the further pages of their feeds."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="*", metavar="URL", help="the address of a blog's feed or site")

    def handle(self, *args: Any, urls: list[str], **options: Any) -> None:
        refuse_on_mirror()
        named = Q(pk__in=[the_blog_at(url).pk for url in urls]) if urls else Q(status=Blog.Status.ACTIVE)
        blogs = Blog.objects.with_polling_state().filter(named).order_by("pk")
        unread = list(blogs.filter(health__last_read_at=None).values_list("pk", flat=True))
        if unread:
            loop.poll_due(unread)  # This stores their first pages, and finds the feeds behind home pages.
        results: list[BackfillResult] = []
        with progress("pages") as bar:

            def report(result: BackfillResult) -> None:
                results.append(result)
                bar.clear()
                self.stdout.write(str(result))

            backfill(blogs, bar.update, report)
        articles.reconcile_waiting()
        added = sum(result.counts.added for result in results)
        stopped = [result for result in results if result.problem]
        self.stdout.write(f"{added} posts added, from {len(results)} blogs; {len(stopped)} stopped early.")
        if urls and stopped:
            raise CommandError("Not every page could be read.")
