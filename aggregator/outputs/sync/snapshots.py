"""All public data in one file, of which only the parts that the change log names are made again.

The cursor is taken before the first row is read, so whatever changes during a build is in the changes that follow.
"""

import logging
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import F
from django.utils import timezone

from aggregator.core import files
from aggregator.core.db.deferred import Deferred
from aggregator.core.stopping import stopping
from aggregator.models import Blog, Change, ChangeLog, Post, Snapshot
from aggregator.outputs.sync import snapshot_parts
from aggregator.outputs.sync.snapshot_parts import FOLDER, IDS, Joined, Part
from aggregator.store import job_state
from aggregator.store.changelog.catching_up import yields_to_import
from aggregator.store.changelog.recording import REMOVALS, current_log
from aggregator.store.origin import site_origin

logger = logging.getLogger(__name__)

JOB = "snapshot"  # its state: whether it `has_failed`
LEASE, AFTER_FAILURE = timedelta(seconds=30), timedelta(seconds=20)
LONGEST_PAUSE, TIDY_EVERY = timedelta(seconds=15), timedelta(seconds=50)
REMOVED_WITHIN = timedelta(seconds=8)
RENEWED, STALE_AFTER = 2, 3600  # further parts in each build, and seconds: clicks and polls are not in the log
SLOW_LINE = 250_000  # bytes a second
TO_BEGIN = timedelta(seconds=30)  # from choosing a version until its download is under way and is on record
TO_RESUME = timedelta(hours=1)
# Superseded versions may together take the room of the latest, and this much more.
SPARE_BYTES = 10_000_000
MOST_SUPERSEDED = 50

_keep = Deferred(lambda pk, until: Snapshot.objects.filter(pk=pk).update(kept_until=until))


def to_send(etag: str = "") -> Snapshot | None:
    """That version if it may still be sent, or else the latest. None may hold what was removed some seconds ago."""
    log, versions = current_log(), Snapshot.objects.order_by("-pk")
    for snapshot in (*versions.filter(etag=etag), *versions[:1]):
        if _may_be_sent(snapshot, log):
            return snapshot
    return None


def cursor_of(snapshot: Snapshot) -> str:
    return f"{snapshot.generation}-{snapshot.number}"


def file_of(snapshot: Snapshot) -> Joined:
    """Notes until when a slow download of it may go on, so that its parts are kept."""
    file = Joined(cursor_of(snapshot), _parts(snapshot))
    until = timezone.now() + TO_BEGIN + timedelta(seconds=file.size / SLOW_LINE)
    if not snapshot.kept_until or snapshot.kept_until < until - TO_BEGIN / 2:
        _keep(snapshot.pk, until)
    return file


def build_if_stale() -> None:
    is_due = _is_due(Snapshot.objects.defer("parts").order_by("pk").last(), current_log())
    tidies = job_state.acquire("snapshot's files", TIDY_EVERY)
    if not (is_due or tidies):
        return
    has_failed = False
    with job_state.exclusive(JOB, LEASE) as mine:
        if not mine:
            return
        try:
            if is_due:
                build()
            if tidies and (lost := _tidy()):
                build(lost)
        except OSError as error:
            logger.warning("The snapshot could not be written: %s", error)
            has_failed = True
            with suppress(OSError):
                _tidy()
        if has_failed != is_failing():
            job_state.remember(JOB, has_failed=has_failed)
    if has_failed:
        job_state.hold(JOB, AFTER_FAILURE)


def is_failing() -> bool:
    return job_state.state_of(JOB).get("has_failed", False)


def build(lost: Sequence[Part] = ()) -> None:
    started, log, origin = time.monotonic(), current_log(), site_origin()
    previous = Snapshot.objects.order_by("pk").last()
    if previous and _is_followable(previous, log) and previous.made_for == _made_for(origin):
        parts = {(part.kind, part.place): part for part in _parts(previous)}
        stalest = sorted(parts.values(), key=lambda part: part.made_at)[:RENEWED]
        again = [*lost, *(part for part in stalest if part.made_at < time.time() - STALE_AFTER)]
        wanted = _changed(previous.number, log.head) | {(part.kind, part.place) for part in again}
    else:
        parts, wanted = {}, _everything()
    for kind, place in sorted(wanted):
        if stopping.is_set():
            return
        parts.pop((kind, place), None)
        if part := snapshot_parts.write(kind, place, origin):
            parts[kind, place] = part
        job_state.hold(JOB, LEASE)
    Snapshot.objects.create(
        etag=f'"{secrets.token_hex(12)}"',
        generation=log.generation,
        number=log.head,
        made_for=_made_for(origin),
        made_at=timezone.now(),
        seconds=time.monotonic() - started,
        parts=sorted(parts.values()),
    )
    _drop_superseded()


def _is_due(latest: Snapshot | None, log: ChangeLog) -> bool:
    """At once after a removal. Otherwise it rests fifty times as long as it last worked, up to a limit."""
    if not latest or not _is_followable(latest, log) or log.last_removal > latest.number:
        return True
    if log.head == latest.number and latest.made_for == _made_for(site_origin()):
        return False
    pause = min(timedelta(seconds=50 * latest.seconds), LONGEST_PAUSE)
    return abs(timezone.now() - latest.made_at) >= pause and not yields_to_import(latest.number)


def _tidy() -> list[Part]:
    """Deletes what no version needs. Gives the parts that the latest has lost, as it has on moving to other storage."""
    needed = _drop_superseded()
    stored = set(files.listing(FOLDER)[1])
    _delete_parts(stored - needed)
    latest = Snapshot.objects.order_by("pk").last()
    return [part for part in _parts(latest) if part.name not in stored] if latest else []


def _drop_superseded() -> set[str]:
    """Deletes the versions that no download needs or that there is no room for. Gives the names of the parts that stay.

    The newest take the room first. A download that loses a part is cut short, and its client begins again.
    """
    versions = list(Snapshot.objects.defer("parts").order_by("-pk"))
    if not versions:
        return set()
    latest, *superseded = versions
    log = current_log()
    kept = _part_sizes(latest)
    room = sum(kept.values()) + SPARE_BYTES
    places = MOST_SUPERSEDED
    dropped = set[str]()
    for version in superseded:
        own = {name: size for name, size in _part_sizes(version).items() if name not in kept}
        may_have_just_begun = version is superseded[0] and timezone.now() < latest.made_at + TO_BEGIN
        if (may_have_just_begun or _is_in_use(version, log)) and places and sum(own.values()) <= room:
            kept.update(own)
            room -= sum(own.values())
            places -= 1
        else:
            dropped.update(own)
            version.delete()
    _delete_parts(dropped - kept.keys())
    return set(kept)


def _is_in_use(version: Snapshot, log: ChangeLog) -> bool:
    """A withdrawn version cannot be resumed, so it waits only for the downloads that are under way."""
    if not version.kept_until:
        return False
    grace = TO_RESUME if _may_be_sent(version, log) else timedelta(0)
    return timezone.now() < version.kept_until + grace


def _part_sizes(version: Snapshot) -> dict[str, int]:
    """Reads them apart from the version, so that only one version's long list is in memory at a time."""
    return {part.name: part.size for part in _parts(Snapshot.objects.get(pk=version.pk))}


def _delete_parts(names: set[str]) -> None:
    for name in names:
        default_storage.delete(f"{FOLDER}/{name}")
        job_state.hold(JOB, LEASE)


def _changed(after: int, up_to: int) -> set[tuple[str, int]]:
    """A change to a post may change its blog's counts too."""
    changes = Change.objects.filter(number__gt=after, number__lte=up_to)
    of_posts = changes.filter(type__startswith="post").values_list(F("object_id") / IDS).distinct()
    return {("post", *it) for it in of_posts} | {
        ("blog", *it) for it in changes.values_list(F("blog_id") / IDS).distinct()
    }


def _everything() -> set[tuple[str, int]]:
    tables = {"blog": Blog.objects, "post": Post.objects}
    return {(kind, *it) for kind, rows in tables.items() for it in rows.values_list(F("pk") / IDS).distinct()}


def _parts(snapshot: Snapshot) -> list[Part]:
    return [Part(*stored) for stored in snapshot.parts]


def _made_for(origin: str) -> str:
    return f"{settings.VERSION} {settings.THUMBNAILS} {origin}"


def _may_be_sent(snapshot: Snapshot, log: ChangeLog) -> bool:
    return _is_followable(snapshot, log) and not _is_overdue(snapshot, log)


def _is_followable(snapshot: Snapshot, log: ChangeLog) -> bool:
    return snapshot.generation == log.generation and snapshot.number >= log.floor


def _is_overdue(snapshot: Snapshot, log: ChangeLog) -> bool:
    if log.last_removal <= snapshot.number:
        return False
    removals = Change.objects.filter(number__gt=snapshot.number, type__in=REMOVALS).order_by("number")
    first = removals.values_list("at", flat=True).first()
    return not first or abs(timezone.now() - first) > REMOVED_WITHIN
