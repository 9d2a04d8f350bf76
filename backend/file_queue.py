"""Makes Kombu's filesystem transport, the broker of a site with no Redis, safe for a reader beside its writer.

The stock channel creates a message's file before it writes it, and a worker that reads the file in between dies.
The methods overridden here are those that every Kombu transport implements, but Kombu does not make them public.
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

MAX_QUEUED_MESSAGES = 1000  # Beat sends each task again and again, so a worker that was away needs only the latest.
LOOK_AGAIN_SECONDS = 0.5

_sent_from_this_process = threading.Event()


class Channel(filesystem.Channel):
    """Keeps each message in a file named TIME-UUID.QUEUE.msg."""

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out) / f"{time.time_ns()}-{uuid.uuid4().hex}.draft"
        try:
            draft.write_text(dumps(payload))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)  # A full disk leaves a draft behind.
        for name in self._file_names(queue)[:-MAX_QUEUED_MESSAGES]:
            Path(self.data_folder_out, name).unlink(missing_ok=True)
        _sent_from_this_process.set()

    def _get_many(self, queues: Iterable[str], timeout: float | None = None) -> None:
        """Delivers the oldest message, or else waits a moment. A message from this process ends the wait at once."""
        _sent_from_this_process.clear()
        for name in self._file_names(*queues):
            # Another worker may have taken the file, or a power cut may have left half of it.
            with suppress(FileNotFoundError, ValueError):
                path = Path(self.data_folder_in, name)
                text = path.read_text()
                path.unlink()
                queue = name.split(".")[1]
                return self.connection._deliver(loads(text), queue)
        _sent_from_this_process.wait(LOOK_AGAIN_SECONDS)
        if stopping.is_set():
            raise TimeoutError  # After Empty, Celery would go on waiting for a message before it stopped.
        raise Empty

    def _file_names(self, *queues: str) -> list[str]:
        """Returns the names of the messages in these queues, oldest first."""
        endings = tuple(f".{queue}.msg" for queue in queues)
        return sorted(name for name in os.listdir(self.data_folder_in) if name.endswith(endings))  # noqa: PTH208


class Transport(filesystem.Transport):
    Channel = Channel
