"""Runs granian's main process, which starts the web processes and restarts any that dies."""

import pkgutil

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings

MAX_CONNECTIONS_PER_PROCESS = 16_384  # Most of them are event streams.


def serve(application: str, address: str, port: int, workers: int, idle_seconds: int) -> None:
    Granian(
        application,
        address,
        port,
        interface=Interfaces.ASGINL,
        workers=workers,
        http=HTTPModes.http1,  # No time limit would run while granian waited to learn which version a client speaks.
        http1_settings=HTTP1Settings(header_read_timeout=idle_seconds * 1000, max_buffer_size=128 * 1024),
        websockets=False,
        backlog=4096 * workers,
        backpressure=MAX_CONNECTIONS_PER_PROCESS,
        respawn_failed_workers=True,
        workers_kill_timeout=2,  # Streams never end by themselves.
        log_dictconfig={"loggers": {"_granian": {"handlers": [], "level": "WARNING", "propagate": True}}},
        log_level="warning",  # type: ignore[arg-type]
    ).serve(target_loader=pkgutil.resolve_name)  # granian's own loader looks in the working folder first.
