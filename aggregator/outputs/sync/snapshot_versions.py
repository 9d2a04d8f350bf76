"""Decides which versions of the snapshot may still be sent, and which are kept for the downloads that need them."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from aggregator.models import Change, ChangeLog, Snapshot
from aggregator.outputs.sync.snapshot_parts import Part
from aggregator.store.changelog.recording import REMOVALS, current_log

# A version is withdrawn this long after a post or blog that it holds was removed.
MAX_REMOVAL_DELAY = timedelta(seconds=8)
# This much time may pass from the choice of a version until its download is under way and has been recorded.
TIME_TO_BEGIN = timedelta(seconds=30)
TIME_TO_RESUME = timedelta(hours=1)
# Superseded versions may together take as much room as the latest version, and this much more.
SPARE_BYTES = 10_000_000
MAX_SUPERSEDED_VERSIONS = 50


class PartNames(NamedTuple):
    needed: set[str]
    unneeded: set[str]


def parts_of(version: Snapshot) -> list[Part]:
    return [Part(*stored) for stored in version.parts]


def may_be_sent(version: Snapshot, log: ChangeLog) -> bool:
    return is_followable(version, log) and not _is_withdrawn(version, log)


def is_followable(version: Snapshot, log: ChangeLog) -> bool:
    """Returns whether the log still has all the changes since this version was made."""
    return version.generation == log.generation and version.number >= log.floor


def _is_withdrawn(version: Snapshot, log: ChangeLog) -> bool:
    if log.last_removal <= version.number:
        return False
    removals = Change.objects.filter(number__gt=version.number, type__in=REMOVALS).order_by("number")
    first_removed_at = removals.values_list("at", flat=True).first()
    return first_removed_at is None or abs(timezone.now() - first_removed_at) > MAX_REMOVAL_DELAY


def drop_superseded() -> PartNames:
    """Deletes the rows of the versions that no download needs, or for which there is no room.

    Returns the names of the parts that the remaining versions need, and of those that only the deleted ones had. The
    newest versions take the room first. A download that loses a part is cut short, and its client begins again.
    """
    versions = list(Snapshot.objects.defer("parts").order_by("-pk"))
    if not versions:
        return PartNames(set(), set())
    latest, *superseded = versions
    log = current_log()
    kept_sizes = _part_sizes(latest)
    bytes_left = sum(kept_sizes.values()) + SPARE_BYTES
    versions_left = MAX_SUPERSEDED_VERSIONS
    dropped_names: set[str] = set()
    for version in superseded:
        own_sizes = {name: size for name, size in _part_sizes(version).items() if name not in kept_sizes}
        own_bytes = sum(own_sizes.values())
        may_have_just_begun = version is superseded[0] and timezone.now() < latest.made_at + TIME_TO_BEGIN
        is_needed = may_have_just_begun or _is_in_use(version, log)
        if is_needed and versions_left > 0 and own_bytes <= bytes_left:
            kept_sizes.update(own_sizes)
            bytes_left -= own_bytes
            versions_left -= 1
        else:
            dropped_names.update(own_sizes)
            version.delete()
    return PartNames(needed=set(kept_sizes), unneeded=dropped_names - kept_sizes.keys())


def _is_in_use(version: Snapshot, log: ChangeLog) -> bool:
    """Returns whether a download of this version may be under way or may yet be resumed."""
    if not version.kept_until:
        return False
    grace = TIME_TO_RESUME if may_be_sent(version, log) else timedelta(0)  # A withdrawn version cannot be resumed.
    return timezone.now() < version.kept_until + grace


def _part_sizes(version: Snapshot) -> dict[str, int]:
    # The parts are read into a separate row, so that only one version's long list is in memory at a time.
    return {part.name: part.size for part in parts_of(Snapshot.objects.get(pk=version.pk))}
