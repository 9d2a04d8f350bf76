import secrets
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandParser
from django.db import connection

from aggregator.intake.joining.sources import add_sources
from aggregator.models import Blog
from aggregator.operations import recounting
from aggregator.store.mirror import is_mirror
from aggregator.store.origin import site_address
from backend import without_django
from backend.management.commands.web import add_address_arguments, free_address, local_origin
from backend.services import ServiceCommand


class Command(ServiceCommand):
    help = "Adds the sources, then runs web, and a worker with its beat, until stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a blog's address, or a file that lists blogs")

    def handle(self, *args: Any, host: str, port: int, sources: list[str], **options: Any) -> None:
        address = free_address(host, port)
        recounting.follow_time_zone()  # Left to web, this would keep the worker waiting for the database.
        self._add(sources)
        origin = local_origin(address, port)
        self._ensure_admin()
        banner = self._banner(settings.PUBLIC_URL or origin)
        connection.close()
        without_django.restart_and_call(
            "backend.supervision:supervise",
            commands=[["web", "--host", address, "--port", str(port)], ["worker", "--beat"]],
            banner="\n".join(banner),
            host=urlsplit(origin).hostname,
            port=port,
        )

    def _add(self, sources: list[str]) -> None:
        """Adds the blogs. A bad source is only reported, unless the site would be left with no blog at all."""
        failures = add_sources(sources, self.stdout.write)
        if failures and not Blog.objects.exists():
            raise failures[0]
        for failure in failures:
            self.stderr.write(str(failure))

    def _ensure_admin(self) -> None:
        if not User.objects.filter(is_superuser=True).exists():
            password = secrets.token_urlsafe(12)
            User.objects.create_superuser("admin", password=password)
            self.stdout.write(f"\nAdmin login, shown only now:  username: admin  password: {password}")
            self.stdout.flush()

    def _banner(self, origin: str) -> list[str]:
        lines = [
            "\nBlogwire is running. Ctrl-C stops it.",
            f"  Site     {site_address(origin)}",
            f"  REST     {origin}/api/v1/posts/",
            f"  Try it   {origin}/api/v1/docs/",
            f"  GraphQL  {origin}/graphql/",
            f"  Admin    {origin}/admin/",
            f"  Data     {settings.DATA_DIR}",
        ]
        if not is_mirror() and not Blog.objects.exists():
            lines.append(
                "\nThere are no blogs yet. Add one in admin, or with `blogwire add URL` or `make run SOURCES=URL`."
            )
        return lines
