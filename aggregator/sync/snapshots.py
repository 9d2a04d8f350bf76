"""All public data in one file.

The cursor is taken before the first row is read, so whatever changes during the build is in the changes that follow.
"""

import errno
import gzip
import logging
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.changelog import cursors
from aggregator.changelog.recording import REMOVALS, current_log
from aggregator.core import disk
from aggregator.core.stopping import stopping
from aggregator.listings import posts
from aggregator.listings.public_fields import Json, blog_json, post_json, to_json
from aggregator.models import Change, ChangeLog
from aggregator.site import job_state
from aggregator.site.origin import site_origin
from aggregator.sync.following import public_rows

logger = logging.getLogger(__name__)

JOB = "snapshot"
FOLDER = "snapshots"
LEASE = timedelta(minutes=2)
AFTER_FAILURE = timedelta(seconds=20)
STEP = 200


def latest() -> tuple[IO[bytes], str] | None:
    """The file and its cursor. None also where it holds something removed, and its successor is overdue."""
    state, log = job_state.state_of(JOB), current_log()
    if not _usable(state, log) or _is_overdue(state, log):
        return None
    return default_storage.open(state["file"]), state["cursor"]


def build_if_stale() -> None:
    """Spends at most a hundredth of the time on building, or a tenth while the file holds something since removed."""
    state, log = job_state.state_of(JOB), current_log()
    if _usable(state, log):
        pause = state["seconds"] * (10 if log.last_removal > state["number"] else 100)
        is_current = log.head == state["number"] and site_origin() == state["origin"]
        if is_current or 0 <= time.time() - state["built_at"] < pause:
            return
    try:
        with job_state.exclusive(JOB, LEASE) as mine:
            if mine:
                build()
    except OSError as error:
        logger.warning("The snapshot could not be written: %s", error)
        _delete_all_but(state["file"] if _usable(state, log) and log.last_removal <= state["number"] else "")
        job_state.hold(JOB, AFTER_FAILURE)


def build() -> None:
    started, log, origin = time.time(), current_log(), site_origin()
    cursor = cursors.head_of(log)
    with TemporaryFile() as file:
        with gzip.open(file, "wb", compresslevel=3) as lines:
            for record in _records(cursor, origin):
                if stopping.is_set():
                    return
                lines.write(to_json(record) + b"\n")
        if disk.free_bytes() < file.tell() + disk.LEAST_FREE:  # the database needs the room more
            raise OSError(errno.ENOSPC, "There is no room for it on the disk.")
        name = default_storage.save(f"{FOLDER}/{cursor}.jsonl.gz", File(file))
    previous, now = job_state.state_of(JOB).get("file"), time.time()
    job_state.remember(
        JOB, file=name, cursor=cursor, era=log.era, number=log.head, origin=origin, built_at=now, seconds=now - started
    )
    _delete_all_but(name, previous)  # a request may be about to open the previous one


def _delete_all_but(*kept: str | None) -> None:
    for name in default_storage.listdir(FOLDER)[1] if default_storage.exists(FOLDER) else []:
        if f"{FOLDER}/{name}" not in kept:
            default_storage.delete(f"{FOLDER}/{name}")


def _is_overdue(state: dict[str, Any], log: ChangeLog) -> bool:
    if log.last_removal <= state["number"]:
        return False
    allowed = timedelta(seconds=20 * (state["seconds"] + 1))  # twice what its successor should take to come
    removals = Change.objects.filter(number__gt=state["number"], type__in=REMOVALS).order_by("number")
    first = removals.values_list("at", flat=True).first()
    return not first or abs(timezone.now() - first) > allowed


def _usable(state: dict[str, Any], log: ChangeLog) -> bool:
    if not state or state["era"] != log.era or state["number"] < log.floor:
        return False
    return default_storage.exists(state["file"])


def _records(cursor: str, origin: str) -> Iterator[Json]:
    rows = public_rows()
    yield {"type": "snapshot", "cursor": cursor}
    yield from ({"type": "blog", "id": it.pk, "data": blog_json(it, origin)} for it in _by_id(rows["blog"]))
    for post in _by_id(rows["post"], posts.load_content):
        yield {"type": "post", "id": post.pk, "data": post_json(post, origin)}


def _by_id(rows: QuerySet[Any], load: Callable[[list[Any]], int] = len) -> Iterator[Any]:
    """In short queries, since a long one would hold back SQLite's checkpoints and PostgreSQL's vacuum."""
    last = 0
    while step := list(rows.filter(pk__gt=last).order_by("pk")[:STEP]):
        step = step[: load(step)]
        yield from step
        last = step[-1].pk
        job_state.hold(JOB, LEASE)
