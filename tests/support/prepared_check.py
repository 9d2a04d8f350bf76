"""A pytest plugin that runs the suite's prepared queries beside the plain ones, and fails a test where they differ.

It sees the queries of the test's own process, on any thread. Servers that a test starts run theirs unchecked.
"""

from collections import Counter, deque
from contextlib import contextmanager

import pytest

# Some tests run one statement thousands of times, and checking them all would take a seventh of the suite's time.
FIRST_RUNS_CHECKED = 10
LATER_RUNS_PER_CHECK = 7


@pytest.fixture(autouse=True)
def prepared_mismatches(monkeypatch):
    from aggregator.core.db import prepared  # Django is not set up yet when a plugin is imported
    from aggregator.core.db.placeholders import NotProvable

    rows_of = prepared.rows_of
    mismatches = []
    runs = Counter()

    def is_due_a_check(query):
        """Counts the runs of each statement in this test. A function has one for each shape of its arguments."""
        try:
            shape = prepared._shape_of(query, [])
        except NotProvable:
            return False  # The ORM has run this one itself.
        runs[shape] += 1
        return runs[shape] <= FIRST_RUNS_CHECKED or runs[shape] % LATER_RUNS_PER_CHECK == 0

    def checked_rows_of(query):
        rows = rows_of(query)
        if not is_due_a_check(query):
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
