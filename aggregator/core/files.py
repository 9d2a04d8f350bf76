"""Helps with the files that all processes share, in the data folder or in the bucket of BLOGWIRE_STORAGE_URL."""

from django.conf import settings
from django.core.files.storage import default_storage

from aggregator.core import disk


class StorageFailed(OSError):
    """The bucket did not answer, or refused."""


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """Returns the names of a folder's subfolders and files. A missing folder is empty, as it is in a bucket."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def has_room_for(size: int) -> bool:
    """Says whether a file of this many bytes can be stored and still leave the database room to write."""
    return bool(settings.STORAGE) or disk.free_bytes() > size + 2 * disk.MIN_FREE_BYTES
