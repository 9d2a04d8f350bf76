from typing import Any

from django.core.management import CommandParser

from aggregator.operations.startup import PreparedCommand
from aggregator.store.blogs.lookup import the_blog_at
from aggregator.store.blogs.removing import remove
from aggregator.store.posts import blog_work


class Command(PreparedCommand):
    help = "Removes blogs and their posts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL", help="the address of a blog's feed or site")

    def handle(self, *args: Any, urls: list[str], **options: Any) -> None:
        for blog in {the_blog_at(url) for url in urls}:
            remove(blog.pk)
            blog_work.finish(blog.pk)
            self.stdout.write(f"Removed {blog.name} ({blog.feed_url})")
