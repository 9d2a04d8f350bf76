"""A pytest plugin that runs every prepared query of the suite beside the plain one, and fails a test where they differ.

It sees the queries of the test's own process, on any thread. Servers that a test starts run theirs unchecked.
"""

import os
from collections import Counter, deque
from contextlib import contextmanager

import pytest

# A few tests repeat one query thousands of times. CI checks every repeat, and other runs only the first in each test.
MAX_CHECKS_OF_ONE_QUERY = 25


@pytest.fixture(autouse=True)
def prepared_mismatches(monkeypatch):
    from aggregator.core.db import prepared  # Django is not set up yet when a plugin is imported

    rows_of = prepared.rows_of
    mismatches = []
    runs = Counter()
    checks_every_repeat = "TEST_CHECK_EVERY_QUERY" in os.environ

    def checked_rows_of(query):
        rows = rows_of(query)
        runs[query.build] += 1
        if runs[query.build] > MAX_CHECKS_OF_ONE_QUERY and not checks_every_repeat:
            return rows
        with _unobserved():
            queryset = query.make()
            plain = list(queryset)
            if _are_equal(rows, plain, queryset.ordered):
                return rows
            # Another thread or process may have written in between. If so, the plain query does not agree with itself.
            again = rows_of(query)
            is_still = _are_equal(plain, list(query.make()), queryset.ordered)
        if is_still and not _are_equal(again, plain, queryset.ordered):
            mismatches.append(f"{query.build.__qualname__}{query.args} gave {again}, and the ORM {plain}")
        return rows

    monkeypatch.setattr(prepared, "rows_of", checked_rows_of)
    yield mismatches
    assert not mismatches


@contextmanager
def _unobserved():
    """Keeps the second query out of the counts of queries that tests make."""
    from django.db import connection

    queries_log = connection.queries_log
    wrappers = connection.execute_wrappers
    connection.queries_log = deque(maxlen=queries_log.maxlen)
    connection.execute_wrappers = []
    try:
        yield
    finally:
        connection.queries_log = queries_log
        connection.execute_wrappers = wrappers


def _are_equal(prepared_rows, plain_rows, is_ordered):
    ours = [_values_of(row) for row in prepared_rows]
    theirs = [_values_of(row) for row in plain_rows]
    if is_ordered:
        return ours == theirs
    return sorted(ours, key=repr) == sorted(theirs, key=repr)


def _values_of(row, seen=()):
    """Returns a model instance's loaded fields, its annotations and its joined rows, since `==` compares only ids."""
    if not hasattr(row, "_state"):
        return row
    values = {name: value for name, value in vars(row).items() if not name.startswith("_")}
    for name, related in row._state.fields_cache.items():
        if not any(related is earlier for earlier in seen):
            values[name] = _values_of(related, (*seen, row))
    return values
