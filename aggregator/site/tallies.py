"""Hourly counts, which stand in for the events that they count."""

from collections.abc import Iterable
from datetime import datetime

from django.db import connection

ADD = """
    INSERT INTO aggregator_tally (metric, "by", "key", hour, count) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (metric, "by", hour, "key") DO UPDATE SET count = aggregator_tally.count + excluded.count
"""


def add(metric: str, now: datetime, count: int = 1, also: Iterable[tuple[str, str]] = ()) -> None:
    """Counts towards the metric's total, and towards each (dimension, value) in `also`."""
    hour = connection.ops.adapt_datetimefield_value(now.replace(minute=0, second=0, microsecond=0))
    with connection.cursor() as cursor:
        cursor.executemany(ADD, [(metric, by, key, hour, count) for by, key in sorted({("", ""), *also})])
