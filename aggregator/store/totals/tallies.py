"""Keeps hourly counts of events such as polls and clicks. The events themselves are not stored."""

from collections.abc import Iterable
from datetime import datetime

from aggregator.core.db.bulk_rows import upsert
from aggregator.core.local_time import hour_start
from aggregator.models import Tally

OVERALL = ("", "")  # the dimension and value under which a metric's total is kept


def add(metric: str, now: datetime, count: int = 1, also: Iterable[tuple[str, str]] = ()) -> None:
    """Adds to the metric's total for this hour, and to its count for each (dimension, value) in `also`."""
    hour = hour_start(now)
    # The rows are sorted so that two transactions lock them in the same order.
    rows = [
        {"metric": metric, "hour": hour, "by": dimension, "key": value, "count": count}
        for dimension, value in sorted({OVERALL, *also})
    ]
    upsert(Tally, rows, ["metric", "by", "hour", "key"], adding=True)
