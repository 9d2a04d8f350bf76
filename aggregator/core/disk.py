"""Tells whether there is room to write."""

import shutil
import tempfile

from django.conf import settings

MIN_FREE_BYTES = 2_000_000


def free_bytes() -> int:
    """Returns the free space of the data folder or of the temporary folder, whichever has less."""
    try:
        return min(shutil.disk_usage(folder).free for folder in (settings.DATA_DIR, tempfile.gettempdir()))
    except FileNotFoundError:  # Python found no temporary folder that it could write to.
        return 0


def is_full() -> bool:
    return free_bytes() < MIN_FREE_BYTES
