from datetime import UTC, datetime
from typing import Any

from django.db.backends.postgresql import base
from psycopg.abc import Buffer
from psycopg.adapt import Loader

MAX_IDLE_SECONDS = 15


class TimeLoader(Loader):
    """Parses a timestamp in C. Django's own loader parses it in Python."""

    timezone = UTC  # Django compares this with the session's time zone, and replaces a loader that differs

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # The timeout ends the transaction of a machine that is cut off, which would otherwise keep its locks for hours.
        self.local_settings = {"idle_in_transaction_session_timeout": f"{MAX_IDLE_SECONDS}s"}

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_loader("timestamptz", TimeLoader)
        return connection

    def set_autocommit(self, autocommit: bool, *args: Any, **options: Any) -> None:
        """Applies `local_settings` as `atomic()` begins a transaction.

        They cannot be set once for the session, because a pooler such as PgBouncer shares sessions between clients.
        """
        super().set_autocommit(autocommit, *args, **options)
        if autocommit:
            return
        statements = [f"SET LOCAL {name} = '{value}'" for name, value in self.local_settings.items()]
        try:
            with self.wrap_database_errors:
                self.connection.execute("; ".join(statements))
        except BaseException:
            # `atomic()` does not clean up after a failure to begin, and this connection would never commit again.
            self.close()
            raise
