"""Keeps the statistics by which SQLite plans its queries. PostgreSQL keeps its own."""

from django.db import connection, transaction

ROWS_SAMPLED = 1000
MIN_ROWS = 1000

# Each `stat` is a list of numbers, the first of which counts the rows. SQLite's manual allows them to be edited.
RAISE_SMALL_COUNTS = f"""
    UPDATE sqlite_stat1 SET stat = {MIN_ROWS} || substr(stat, instr(stat || ' ', ' '))
    WHERE CAST(stat AS INTEGER) < {MIN_ROWS}
"""
COUNT_EMPTY_TABLES = f"""
    INSERT INTO sqlite_stat1 SELECT name, NULL, {MIN_ROWS} FROM sqlite_master
    WHERE type = 'table' AND name NOT IN (SELECT tbl FROM sqlite_stat1) AND name LIKE 'aggregator%'
"""


def refresh_statistics() -> None:
    """Samples every table, and has the planner take none for smaller than `MIN_ROWS`.

    The planner reads a table of a few rows whole, even for each row of another table. A connection keeps the
    statistics that it started with, so it would go on doing that after one busy reader had filled the table.

    Sampling leaves an empty table out, and the planner would then take it for one of a million rows.
    """
    if connection.vendor != "sqlite":
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"PRAGMA analysis_limit={ROWS_SAMPLED}")
        cursor.execute("ANALYZE")
        cursor.execute(RAISE_SMALL_COUNTS)
        cursor.execute(COUNT_EMPTY_TABLES)
        cursor.execute("ANALYZE sqlite_master")  # This has the connection read the edited statistics.
