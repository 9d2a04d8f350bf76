from typing import Any

from django.core.management.commands import migrate

from aggregator.operations import database_checks


class Command(migrate.Command):
    """Runs Django's own `migrate`, but first refuses a database that Blogwire cannot use."""

    def execute(self, *args: Any, **options: Any) -> Any:
        with database_checks.naming_the_setting():
            database_checks.check_server()
            database_checks.check_right_to_migrate()
        return super().execute(*args, **options)
