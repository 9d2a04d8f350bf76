"""Refuses a database that Blogwire cannot use, in words that name the setting and the cure."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError
from django.db import Error, NotSupportedError, connection

MIN_SQLITE_VERSION = (3, 35)  # This is the first version with RETURNING.


@contextmanager
def naming_the_setting() -> Iterator[None]:
    """Raises any failure of the database as a command's error. `--traceback` still shows its cause."""
    try:
        yield
    except (Error, ImproperlyConfigured) as error:
        setting = "DATABASE_URL" if connection.vendor == "postgresql" else "BLOGWIRE_DATA_DIR"
        raise CommandError(f"The database named by {setting} cannot be used: {str(error).strip()}") from error


def check_server() -> None:
    """Refuses an SQLite that is too old, and a PostgreSQL that is not in UTF-8. Django refuses an old PostgreSQL."""
    if connection.vendor == "sqlite":
        if sqlite3.sqlite_version_info < MIN_SQLITE_VERSION:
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
    """Refuses a role that may not create tables.

    From PostgreSQL 15 on, only a database's owner may create them, unless the right is granted.
    """
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT has_schema_privilege(current_schema(), 'CREATE'), quote_ident(current_user)")
        may_create, user = cursor.fetchone()
    if not may_create:
        raise NotSupportedError(
            f"{user} may not create tables in it. As its owner, run there: GRANT ALL ON SCHEMA public TO {user}"
        )
