"""Keeping a run of batches from shutting other writers out of SQLite. PostgreSQL locks rows, and needs none of this."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from aggregator.core.stopping import stopping
from aggregator.models import SearchText

LONGEST_REST = 0.25  # seconds; a writer that waits for the lock tries for it every 0.1
USUAL_AUTOMERGE = 4  # FTS5's default
PAGES_AT_ONCE = 32
FEW_POSTS, MANY_PAGES = 1000, 2000


@contextmanager
def leaving_room() -> Iterator[None]:
    """Rests after a transaction for as long as it took, and lets no other batch begin meanwhile.

    SQLite keeps no queue for its lock, so it goes to whoever asks at the moment when it is free.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with (settings.DATA_DIR / "batches.lock").open("w") as lock:
        # `FileLock` polls, so a second run of batches would seldom find the lock free. This wakes it.
        fcntl.flock(lock, fcntl.LOCK_EX)
        started = time.monotonic()
        yield
        time.sleep(min(time.monotonic() - started, LONGEST_REST))


@contextmanager
def index_left_unmerged() -> Iterator[None]:
    """Within a transaction, stops the search index from merging its segments. Call `merge_index` afterwards.

    FTS5 limits a merge by the pages that it writes. Deleted words write none, so one merge could read the whole index.
    """
    if connection.vendor != "sqlite":
        yield
        return
    _tell_index("automerge", 0)
    yield
    _tell_index("automerge", USUAL_AUTOMERGE)


def merge_index() -> None:
    """Merges in steps that are short even if most of the index is deleted words. If nearly all is, it starts afresh."""
    if connection.vendor != "sqlite":
        return
    if not SearchText.objects.all()[FEW_POSTS:].exists() and _index_pages() > MANY_PAGES:
        _tell_index("rebuild", None)
    has_merged = True
    while has_merged and not stopping.is_set():
        with leaving_room():
            changes = connection.connection.total_changes
            _tell_index("merge", PAGES_AT_ONCE)
            has_merged = connection.connection.total_changes - changes >= 2  # which is how FTS5 says that it did work


def _index_pages() -> int:
    with connection.cursor() as cursor:
        return cursor.execute("SELECT count(*) FROM aggregator_search_data").fetchone()[0]


def _tell_index(command: str, value: int | None) -> None:
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO aggregator_search (aggregator_search, rank) VALUES (%s, %s)", [command, value])
