"""Lets one thread stop another thread's work, including the database query that it is running."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from django.db import OperationalError, connections

T = TypeVar("T")

INTERRUPT_EVERY_SECONDS = 0.1
CANCEL_TIMEOUT_SECONDS = 2

_current = threading.local()


class Stoppable:
    """Runs a function that another thread may stop. The query in progress then fails, as does every later one."""

    def __init__(self) -> None:
        self.is_stopped = False
        self._ended = threading.Event()
        self._lock = threading.Lock()
        self._database: Any = None

    def run(self, work: Callable[..., T], *args: Any) -> T:
        self._database = connections["default"]
        _current.work = self
        try:
            with self._database.execute_wrapper(self._execute_unless_stopped):
                return work(*args)
        finally:
            with self._lock:  # Without the lock, an interruption could strike this connection's next work.
                self._ended.set()
            _current.work = None
            if self.is_stopped:  # The connection may have been left in any state.
                self._database.close()

    def stop(self) -> None:
        self.is_stopped = True
        threading.Thread(target=self._interrupt_until_ended, name="stop", daemon=True).start()

    def _execute_unless_stopped(self, execute: Callable[..., Any], *query: Any) -> Any:
        if self.is_stopped:
            raise OperationalError("The work was stopped.")
        return execute(*query)

    def _interrupt_until_ended(self) -> None:
        """Interrupts the database repeatedly, because a single interruption would miss a query about to begin."""
        while not self._ended.is_set():
            with self._lock, suppress(sqlite3.Error, psycopg.Error):
                if self._database and not self._ended.is_set():
                    self._interrupt_query()
            self._ended.wait(INTERRUPT_EVERY_SECONDS)

    def _interrupt_query(self) -> None:
        driver_connection = self._database.connection
        if not driver_connection:
            return
        if self._database.vendor == "sqlite":
            driver_connection.interrupt()
        else:
            driver_connection.cancel_safe(timeout=CANCEL_TIMEOUT_SECONDS)


def was_stopped() -> bool:
    """Returns whether the calling thread is running in a `Stoppable` that has been stopped."""
    work = getattr(_current, "work", None)
    return work is not None and work.is_stopped
