"""Kombu's filesystem transport, made safe for a reader that runs beside its writer.

The stock channel creates a message's file before it writes it, and a worker that reads it in between dies.
"""

import os
import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from aggregator.core.stopping import stopping

KEPT = 1000  # messages are ticks of beat's clock, so a worker that was away needs only the latest
LOOK_AGAIN = 0.5  # seconds

_arrived = threading.Event()


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out) / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)  # the disk may be full
        for name in self._waiting(queue)[:-KEPT]:
            Path(self.data_folder_out, name).unlink(missing_ok=True)
        _arrived.set()

    def _get_many(self, queues: Iterable[str], timeout: float | None = None) -> None:
        """A message from this process ends the wait at once."""
        _arrived.clear()
        for name in self._waiting(*queues):
            with suppress(FileNotFoundError, ValueError):  # another worker took it, or a power cut left half of it
                path = Path(self.data_folder_in, name)
                text = path.read_text()
                path.unlink()
                return self.connection._deliver(loads(text), name.split(".")[1])
        _arrived.wait(LOOK_AGAIN)
        raise TimeoutError if stopping.is_set() else Empty  # after the second, Celery would wait on before it stops

    def _waiting(self, *queues: str) -> list[str]:
        endings = tuple(f".{queue}.msg" for queue in queues)
        return sorted(name for name in os.listdir(self.data_folder_in) if name.endswith(endings))  # noqa: PTH208


class Transport(filesystem.Transport):
    Channel = Channel
