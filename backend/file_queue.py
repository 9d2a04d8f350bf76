"""Kombu's filesystem transport, made safe for a reader that runs beside its writer.

The stock channel creates a message's file before it writes it, and a worker that reads it in between dies.
"""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

KEPT = 1000  # messages are ticks of beat's clock, so a worker that was away needs only the latest


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out) / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)  # the disk may be full
        for path in self._waiting(queue)[:-KEPT]:
            path.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for path in self._waiting(queue):
            try:
                text = path.read_text()
                path.unlink()
                return loads(text)
            except (FileNotFoundError, ValueError):  # another worker took it, or the power failed as it was written
                continue
        raise Empty

    def _waiting(self, queue: str) -> list[Path]:
        return sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
