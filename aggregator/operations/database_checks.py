"""Refusing a database that Blogwire cannot use, in words that name the setting and the cure."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import Error, NotSupportedError, connection

OLDEST_SQLITE = (3, 35)  # the first with RETURNING


@contextmanager
def naming_the_setting() -> Iterator[None]:
    """Turns any failure of the database into a command's error. `--traceback` still shows its cause."""
    try:
        yield
    except (Error, ImproperlyConfigured) as error:
        setting = "DATABASE_URL" if connection.vendor == "postgresql" else "BLOGWIRE_DATA_DIR"
        raise CommandError(f"The database named by {setting} cannot be used: {str(error).strip()}") from error


def check_server() -> None:
    """Django itself refuses a PostgreSQL that is too old, as it connects."""
    if connection.vendor == "sqlite":
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise NotSupportedError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and Blogwire needs 3.35 or later. "
                "Or set DATABASE_URL."
            )
        return
    with connection.cursor() as cursor:
        (encoding,) = cursor.execute("SHOW server_encoding").fetchone()
    if encoding != "UTF8":
        raise NotSupportedError(
            f"its encoding is {encoding}, and Blogwire needs UTF8. "
            "Make one with: createdb --encoding UTF8 --locale C --template template0 --owner USER NAME"
        )


def check_right_to_migrate() -> None:
    """From PostgreSQL 15 on, only a database's owner may create tables in it unless the right is granted."""
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT has_schema_privilege(current_schema(), 'CREATE'), quote_ident(current_user)")
        may_create, user = cursor.fetchone()
    if not may_create:
        raise NotSupportedError(
            f"{user} may not create tables in it. As its owner, run there: GRANT ALL ON SCHEMA public TO {user}"
        )
