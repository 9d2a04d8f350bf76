"""Keeps a run of batches from shutting other writers out of SQLite. PostgreSQL locks rows, and needs none of this."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from aggregator.core.stopping import stopping
from aggregator.models import SearchText

# A writer that waits for SQLite's lock tries for it every 0.1 seconds, so it gets in during a rest this long.
MAX_REST_SECONDS = 0.25
# This is FTS5's own default for `automerge`.
USUAL_AUTOMERGE = 4
PAGES_PER_MERGE = 32
# An index with more pages than this, for no more posts than this, is nearly all deleted words.
REBUILD_ABOVE_PAGES = 2000
REBUILD_UP_TO_POSTS = 1000
# FTS5 says that a merge did some work by adding at least this much to the connection's `total_changes`.
MIN_CHANGES_OF_A_MERGE = 2


@contextmanager
def leaving_room() -> Iterator[None]:
    """Rests after a transaction for as long as it took, and lets no other batch begin meanwhile.

    SQLite keeps no queue for its write lock, so the lock goes to whoever asks at the moment when it is free.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with (settings.DATA_DIR / "batches.lock").open("w") as lock:
        # `FileLock` polls, so a second run of batches would seldom find the lock free. `flock` wakes a waiter.
        fcntl.flock(lock, fcntl.LOCK_EX)
        started = time.monotonic()
        yield
        time.sleep(min(time.monotonic() - started, MAX_REST_SECONDS))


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
    """Merges the search index in steps that are short even if most of it is deleted words.

    If nearly all of it is, the index is built afresh.
    """
    if connection.vendor != "sqlite":
        return
    has_few_posts = not SearchText.objects.all()[REBUILD_UP_TO_POSTS:].exists()
    if has_few_posts and _index_pages() > REBUILD_ABOVE_PAGES:
        _tell_index("rebuild", None)
    has_merged = True
    while has_merged and not stopping.is_set():
        with leaving_room():
            changes_before = connection.connection.total_changes
            _tell_index("merge", PAGES_PER_MERGE)
            has_merged = connection.connection.total_changes - changes_before >= MIN_CHANGES_OF_A_MERGE


def _index_pages() -> int:
    with connection.cursor() as cursor:
        return cursor.execute("SELECT count(*) FROM aggregator_search_data").fetchone()[0]


def _tell_index(command: str, value: int | None) -> None:
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO aggregator_search (aggregator_search, rank) VALUES (%s, %s)", [command, value])
