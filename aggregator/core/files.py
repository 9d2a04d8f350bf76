"""The files that all processes share: in the data folder, or in the bucket that BLOGWIRE_STORAGE_URL names."""

from django.conf import settings
from django.core.files.storage import default_storage

from aggregator.core import disk


class StorageFailed(OSError):
    """The bucket did not answer, or refused."""


def listing(folder: str) -> tuple[list[str], list[str]]:
    """Its folders and its files. A bucket cannot tell an empty folder from none."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def has_room_for(size: int) -> bool:
    """The database needs the last of a disk more."""
    return bool(settings.STORAGE) or disk.free_bytes() > size + 2 * disk.LEAST_FREE
