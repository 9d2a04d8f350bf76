"""Whether there is room to write."""

import shutil
import tempfile

from django.conf import settings

LEAST_FREE = 2_000_000


def free_bytes() -> int:
    """Where the data is kept, or where large answers wait, whichever has less."""
    try:
        return min(shutil.disk_usage(folder).free for folder in (settings.DATA_DIR, tempfile.gettempdir()))
    except FileNotFoundError:  # no temporary folder could be written to
        return 0


def is_full() -> bool:
    return free_bytes() < LEAST_FREE
