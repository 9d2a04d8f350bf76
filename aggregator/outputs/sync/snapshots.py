"""Builds the snapshot, which is all public data in one file, and chooses the version to send.

A build writes again only the parts that the change log names. It takes its cursor before it reads the first row, so
whatever changes during a build is in the changes that follow.
"""

import logging
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import F, QuerySet
from django.utils import timezone

from aggregator.core import files
from aggregator.core.db.deferred import Deferred
from aggregator.core.stopping import stopping
from aggregator.models import Blog, Change, ChangeLog, Post, Snapshot
from aggregator.outputs.sync import snapshot_parts
from aggregator.outputs.sync.snapshot_file import SnapshotFile
from aggregator.outputs.sync.snapshot_parts import Part
from aggregator.outputs.sync.snapshot_versions import (
    TIME_TO_BEGIN,
    drop_superseded,
    is_followable,
    may_be_sent,
    parts_of,
)
from aggregator.store import job_state
from aggregator.store.changelog import cursors
from aggregator.store.changelog.catching_up import should_wait_for_import
from aggregator.store.changelog.recording import current_log
from aggregator.store.origin import site_origin

logger = logging.getLogger(__name__)

JOB = "snapshot"  # The job's state says whether it `has_failed`.
TIDY_JOB = "snapshot's files"
LEASE = timedelta(seconds=30)
PAUSE_AFTER_FAILURE = timedelta(seconds=20)
TIDY_INTERVAL = timedelta(seconds=50)
# The pause between two builds is this many times as long as the first one took, up to the limit.
PAUSE_FACTOR = 50
MAX_PAUSE = timedelta(seconds=15)
# Clicks and polls are not in the change log, so each build also writes the oldest few parts again if they are stale.
STALE_PARTS_PER_BUILD = 2
STALE_AFTER_SECONDS = 3600
SLOW_DOWNLOAD_BYTES_PER_SECOND = 250_000

PartKey = tuple[str, int]  # This is a part's kind and number.


def _set_kept_until(snapshot_id: int, until: datetime) -> None:
    Snapshot.objects.filter(pk=snapshot_id).update(kept_until=until)


_keep_until = Deferred(_set_kept_until)


def version_to_send(etag: str = "") -> Snapshot | None:
    """Returns the version with this ETag if it may still be sent, or else the latest version if that may be.

    No version is sent that holds something which was removed more than a few seconds ago.
    """
    log = current_log()
    newest_first = Snapshot.objects.order_by("-pk")
    for snapshot in (*newest_first.filter(etag=etag), *newest_first[:1]):
        if may_be_sent(snapshot, log):
            return snapshot
    return None


def cursor_of(snapshot: Snapshot) -> str:
    """Returns the cursor from which to follow the changes after this version."""
    return cursors.format_cursor(snapshot.generation, snapshot.number)


def file_of(snapshot: Snapshot) -> SnapshotFile:
    """Returns the version's file, and has its parts kept for as long as a slow download of it may take."""
    file = SnapshotFile(cursor_of(snapshot), parts_of(snapshot))
    until = timezone.now() + TIME_TO_BEGIN + timedelta(seconds=file.size / SLOW_DOWNLOAD_BYTES_PER_SECOND)
    if not snapshot.kept_until or snapshot.kept_until < until - TIME_TO_BEGIN / 2:  # Most requests need not write.
        _keep_until(snapshot.pk, until)
    return file


def build_if_stale() -> None:
    """Builds a new version if one is due, and from time to time deletes the files that no version needs."""
    latest = Snapshot.objects.defer("parts").order_by("pk").last()
    should_build = _is_due(latest, current_log())
    should_tidy = job_state.acquire(TIDY_JOB, TIDY_INTERVAL)
    if not (should_build or should_tidy):
        return
    has_failed = False
    with job_state.exclusive(JOB, LEASE) as has_lease:
        if not has_lease:
            return
        try:
            if should_build:
                build()
            if should_tidy:
                lost_parts = _tidy()
                if lost_parts:
                    build(lost_parts)
        except OSError as error:
            logger.warning("The snapshot could not be written: %s", error)
            has_failed = True
            with suppress(OSError):
                _tidy()
        if has_failed != is_failing():
            job_state.save_state(JOB, has_failed=has_failed)
    if has_failed:
        job_state.set_lease(JOB, PAUSE_AFTER_FAILURE)


def is_failing() -> bool:
    return job_state.state_of(JOB).get("has_failed", False)


def build(lost_parts: Sequence[Part] = ()) -> None:
    """Makes a new version, which shares with the previous one every part that has not changed and is not lost."""
    started = time.monotonic()
    log = current_log()
    origin = site_origin()
    previous = Snapshot.objects.order_by("pk").last()
    parts: dict[PartKey, Part] = {}
    if previous and is_followable(previous, log) and previous.made_for == _made_for(origin):
        parts = {(part.kind, part.number): part for part in parts_of(previous)}
        to_write = _changed_parts(previous.number, log.head)
        for old_part in [*lost_parts, *_stale_parts(list(parts.values()))]:
            to_write.add((old_part.kind, old_part.number))
    else:
        to_write = _all_parts()

    for kind, number in sorted(to_write):
        if stopping.is_set():
            return
        parts.pop((kind, number), None)
        if part := snapshot_parts.write(kind, number, origin):
            parts[kind, number] = part
        job_state.set_lease(JOB, LEASE)
    Snapshot.objects.create(
        etag=f'"{secrets.token_hex(12)}"',
        generation=log.generation,
        number=log.head,
        made_for=_made_for(origin),
        made_at=timezone.now(),
        seconds=time.monotonic() - started,
        parts=sorted(parts.values()),
    )
    _delete_files(drop_superseded().unneeded)


def _is_due(latest: Snapshot | None, log: ChangeLog) -> bool:
    """Returns whether to build. A removal makes a build due at once, and any other change does after a pause."""
    if not latest or not is_followable(latest, log) or log.last_removal > latest.number:
        return True
    if log.head == latest.number and latest.made_for == _made_for(site_origin()):
        return False
    pause = min(timedelta(seconds=PAUSE_FACTOR * latest.seconds), MAX_PAUSE)
    return abs(timezone.now() - latest.made_at) >= pause and not should_wait_for_import(latest.number)


def _made_for(origin: str) -> str:
    """Returns what the snapshot's lines depend on besides the rows. If this changes, every part is written again."""
    return f"{settings.VERSION} {settings.THUMBNAILS} {origin}"


def _changed_parts(after: int, up_to: int) -> set[PartKey]:
    changes = Change.objects.filter(number__gt=after, number__lte=up_to)
    post_parts = _parts_holding("post", changes.filter(type__startswith="post"), "object_id")
    blog_parts = _parts_holding("blog", changes, "blog_id")  # A change to a post may change its blog's counts too.
    return post_parts | blog_parts


def _all_parts() -> set[PartKey]:
    return _parts_holding("blog", Blog.objects.all(), "pk") | _parts_holding("post", Post.objects.all(), "pk")


def _parts_holding(kind: str, rows: QuerySet[Any], id_field: str) -> set[PartKey]:
    """Returns the keys of the parts that hold the ids in this field of the rows."""
    numbers = rows.values_list(F(id_field) / snapshot_parts.IDS_PER_PART, flat=True).distinct()
    return {(kind, number) for number in numbers}


def _stale_parts(parts: list[Part]) -> list[Part]:
    oldest = sorted(parts, key=lambda part: part.made_at)[:STALE_PARTS_PER_BUILD]
    return [part for part in oldest if part.made_at < time.time() - STALE_AFTER_SECONDS]


def _tidy() -> list[Part]:
    """Deletes the files that no version needs, and returns the parts of the latest version whose files are missing.

    Files go missing when, for example, the site moves to other storage.
    """
    names = drop_superseded()
    _delete_files(names.unneeded)
    _, file_names = files.list_folder(snapshot_parts.FOLDER)
    stored = set(file_names)
    _delete_files(stored - names.needed)
    latest = Snapshot.objects.order_by("pk").last()
    if latest is None:
        return []
    return [part for part in parts_of(latest) if part.name not in stored]


def _delete_files(names: set[str]) -> None:
    for name in names:
        default_storage.delete(snapshot_parts.path_of(name))
        job_state.set_lease(JOB, LEASE)
