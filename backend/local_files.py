"""Stores thumbnails and snapshots in the data folder."""

import os
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage


class Storage(FileSystemStorage):
    def save(self, name: str | None, content: Any, max_length: int | None = None) -> str:
        """Saves the file and waits for the disk, since a file that a power cut had emptied would be served as it is."""
        saved_name = super().save(name, content, max_length)
        with Path(self.path(saved_name)).open("rb") as file:
            os.fsync(file)
        return saved_name
