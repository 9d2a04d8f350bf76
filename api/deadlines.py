"""Stopping a thread's work from outside, and with it the database's."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from django.db import OperationalError, connections

T = TypeVar("T")

_current = threading.local()


class Stoppable:
    """Once it is stopped, the query that is running fails, as does every later one."""

    def __init__(self) -> None:
        self.is_stopped = False
        self._ended, self._lock = threading.Event(), threading.Lock()
        self._database: Any = None

    def run(self, work: Callable[..., T], *args: Any) -> T:
        self._database, _current.work = connections["default"], self
        try:
            with self._database.execute_wrapper(self._unless_stopped):
                return work(*args)
        finally:
            with self._lock:  # or an interruption could strike this connection's next work
                self._ended.set()
            _current.work = None
            if self.is_stopped:  # it may have been stopped in any state
                self._database.close()

    def stop(self) -> None:
        self.is_stopped = True
        threading.Thread(target=self._interrupt, name="stop", daemon=True).start()

    def _unless_stopped(self, execute: Callable[..., Any], *query: Any) -> Any:
        if self.is_stopped:
            raise OperationalError("The work was stopped.")
        return execute(*query)

    def _interrupt(self) -> None:
        """Again and again, as a query may be just about to begin."""
        while not self._ended.is_set():
            with self._lock, suppress(sqlite3.Error, psycopg.Error):
                if not self._ended.is_set() and (driver := self._database and self._database.connection):
                    if self._database.vendor == "sqlite":
                        driver.interrupt()
                    else:
                        driver.cancel_safe(timeout=2)
            self._ended.wait(0.1)


def was_stopped() -> bool:
    """Of this thread's work."""
    return bool((work := getattr(_current, "work", None)) and work.is_stopped)
