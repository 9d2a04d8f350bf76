"""The process that starts the web processes, and starts them again."""

import pkgutil

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings

CONNECTIONS = 16_384  # for each process, most of them event streams


def serve(application: str, address: str, port: int, workers: int, idle_seconds: int) -> None:
    Granian(
        application,
        address,
        port,
        interface=Interfaces.ASGINL,
        workers=workers,
        http=HTTPModes.http1,  # while it waits to learn which version a client speaks, no time limit runs
        http1_settings=HTTP1Settings(header_read_timeout=idle_seconds * 1000, max_buffer_size=128 * 1024),
        websockets=False,
        backlog=4096 * workers,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=2,  # streams never end of themselves
        log_dictconfig={"loggers": {"_granian": {"handlers": [], "level": "WARNING", "propagate": True}}},
        log_level="warning",  # type: ignore[arg-type]
    ).serve(target_loader=pkgutil.resolve_name)  # granian's own loader looks in the working folder first
