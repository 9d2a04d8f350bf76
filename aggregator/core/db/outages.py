"""Names the errors that mean that the database is down, locked or full, and not that a query is wrong."""

from django.db import InterfaceError, OperationalError

DATABASE_DOWN = (OperationalError, InterfaceError)
