"""Stores the ranking that a first page was cut from, so that later pages follow it however the scores move.

A ranking is a list of ids, too long for a cursor to carry. The cursor carries its key and the time when it was made.
"""

import time
from datetime import UTC, datetime, timedelta

import orjson
from django.utils import timezone

from aggregator.core.db.deferred import Deferred
from aggregator.core.errors import Expired
from aggregator.core.hashing import hash64
from aggregator.models import Ranking
from aggregator.queries.listings.cursors import Cursor, Frozen

RANKING_KEPT = timedelta(minutes=30)
RANKING_GRACE = timedelta(minutes=2)  # Allows for a page's time in the cache, and for the rounding of `ranked_at`.
ROUNDING_SECONDS = 30  # `ranked_at` is rounded down, so that equal first pages have equal cursors for a while.
CLOCK_SKEW_SECONDS = 60  # The machine that made a cursor may have been this far ahead of the one that reads it.
TOUCH_AFTER = timedelta(minutes=1)  # A stored ranking's `used_at` is written no more often than this.
MAX_UNSAVED_RANKINGS = 200


def freeze(ids: list[int]) -> Frozen:
    """Stores a ranking, and returns what its cursors must carry to find it again."""
    ranked_at = int(time.time()) // ROUNDING_SECONDS * ROUNDING_SECONDS
    if not ids:
        return Frozen(ranked_at=ranked_at)
    key = hash64(orjson.dumps(ids))  # Equal rankings share a row, so asking often stores little.
    if not Ranking.objects.filter(key=key, used_at__gt=timezone.now() - TOUCH_AFTER).exists():
        _save_without_waiting(key, ids)
    return Frozen(ranking_key=key, ranked_at=ranked_at)


def frozen_ids(frozen: Frozen) -> list[int]:
    """Returns the ranking that `freeze` stored. Raises `Expired` if it has been deleted."""
    if not frozen.ranking_key:
        return []
    if unsaved := _save_without_waiting.waiting.get(frozen.ranking_key):
        return unsaved[0]
    ids = Ranking.objects.filter(key=frozen.ranking_key).values_list("ids", flat=True).first()
    if not ids:
        raise Expired("cursor: this ranking is no longer kept. Start from the first page.")
    return ids


def listing_time(cursor: Cursor | None) -> datetime:
    """Returns the time that a listing takes as the present, from which its `window` reaches back.

    A ranked listing keeps the time of its first page. Raises `Expired` if that was too long ago.
    """
    if cursor is None or not cursor.frozen.ranked_at:
        return timezone.now()
    age_seconds = time.time() + CLOCK_SKEW_SECONDS - cursor.frozen.ranked_at
    if not 0 <= age_seconds <= (RANKING_KEPT + RANKING_GRACE).total_seconds():
        raise Expired("cursor: a ranking is kept for 30 minutes, and this one has expired. Start from the first page.")
    return datetime.fromtimestamp(cursor.frozen.ranked_at, UTC)


def _save(key: int, ids: list[int]) -> None:
    ranking = Ranking(key=key, ids=ids, used_at=timezone.now())
    Ranking.objects.bulk_create([ranking], update_conflicts=True, unique_fields=["key"], update_fields=["used_at"])


_save_without_waiting = Deferred(_save, MAX_UNSAVED_RANKINGS)
