import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from django.db.backends.postgresql import base
from psycopg.abc import Buffer
from psycopg.adapt import Loader

CHECK_EVERY, LONGEST_IDLE = 0.5, 15  # seconds


class TimeLoader(Loader):
    """Django's own parses in Python, which takes a tenth of the time of a page."""

    timezone = UTC  # Django keeps the session in it

    def load(self, data: Buffer) -> datetime:
        return datetime.fromisoformat(str(data, "ascii"))


class DatabaseWrapper(base.DatabaseWrapper):
    health_check_done: bool
    checked_at = 0.0

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._unsent: list[tuple[str, Sequence[Any]]] = []
        # Given to each transaction, since a pooler shares sessions. The timeout ends that of a machine that is cut off,
        # which would otherwise keep its locks for hours.
        self.local_settings = {"idle_in_transaction_session_timeout": f"{LONGEST_IDLE}s"}
        self.execute_wrappers.append(self._after_the_unsent)

    def get_new_connection(self, conn_params: Any) -> Any:
        self._unsent = []
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_loader("timestamptz", TimeLoader)
        return connection

    def close_if_health_check_failed(self) -> None:
        """A connection that has just answered is not asked again."""
        if not self.health_check_done and time.monotonic() > self.checked_at + CHECK_EVERY:
            super().close_if_health_check_failed()
            self.checked_at = time.monotonic()
        self.health_check_done = True

    def write_soon(self, sql: str, params: Sequence[Any]) -> None:
        """In a transaction, writes that give no answer go in one message, before whatever is asked next.

        A poll makes a dozen, and the trip costs more than each of them does.
        """
        self.ensure_connection()
        self.validate_no_broken_transaction()
        self._unsent.append((sql, params))
        if not self.in_atomic_block:
            self._send()

    def _start_transaction_under_autocommit(self) -> None:
        self._unsent.append(("BEGIN", ()))
        self._unsent += [(f"SET LOCAL {name} = '{value}'", ()) for name, value in self.local_settings.items()]

    def _send(self) -> None:
        if self.connection and (unsent := self._unsent):
            self._unsent = []
            with self.cursor() as cursor:
                cursor.execute("; ".join(sql for sql, _ in unsent), [it for _, params in unsent for it in params])

    def _after_the_unsent(self, execute: Callable[..., Any], *args: Any) -> Any:
        self._send()
        return execute(*args)

    def _commit(self) -> None:
        if self._unsent:
            self._unsent.append(("COMMIT", ()))
            self._send()
        super()._commit()  # type: ignore[misc]

    def _rollback(self) -> None:
        self._unsent = []
        super()._rollback()  # type: ignore[misc]

    def _savepoint_rollback(self, sid: str) -> None:
        self._unsent = []  # those from before the savepoint went with it
        super()._savepoint_rollback(sid)  # type: ignore[misc]
