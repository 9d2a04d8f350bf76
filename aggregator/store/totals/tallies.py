"""Hourly counts, which stand in for the events that they count."""

from collections.abc import Iterable
from datetime import datetime

from aggregator.core.db.bulk_rows import upsert
from aggregator.models import Tally


def add(metric: str, now: datetime, count: int = 1, also: Iterable[tuple[str, str]] = ()) -> None:
    """Counts towards the metric's total, and towards each (dimension, value) in `also`."""
    cell = {"metric": metric, "hour": now.replace(minute=0, second=0, microsecond=0), "count": count}
    rows = [cell | {"by": by, "key": key} for by, key in sorted({("", ""), *also})]
    upsert(Tally, rows, ["metric", "by", "hour", "key"], adding=True)
