import time
from datetime import UTC, datetime
from typing import Any

from django.db.backends.postgresql import base
from psycopg.abc import Buffer
from psycopg.adapt import Loader

CHECK_EVERY = 0.5  # seconds


class TimeLoader(Loader):
    """Django's own parses in Python, which takes a tenth of the time of a page."""

    timezone = UTC  # Django keeps the session in it

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))


class DatabaseWrapper(base.DatabaseWrapper):
    health_check_done: bool
    checked_at = 0.0

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_loader("timestamptz", TimeLoader)
        return connection

    def close_if_health_check_failed(self) -> None:
        """A connection that has just answered is not asked again."""
        if not self.health_check_done and time.monotonic() > self.checked_at + CHECK_EVERY:
            super().close_if_health_check_failed()
            self.checked_at = time.monotonic()
        self.health_check_done = True
