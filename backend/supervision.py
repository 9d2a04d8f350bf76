"""Running several commands as one: a process that dies is started again, and a signal stops them all."""

import logging
import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

from aggregator.core.processes import start_module

logger = logging.getLogger(__name__)

SUPERVISOR = "BLOGWIRE_SUPERVISOR"  # tells a process whose child it is
GRACE = 8  # seconds from asking a process to stop to killing it
SHORTEST_LIFE = 5  # seconds between two starts of one command


def supervise(commands: list[list[str]], banner: str, host: str, port: int) -> None:
    """Prints the banner once that port listens."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: signals.append(number))
    running = [(_start(command), time.monotonic()) for command in commands]
    try:
        while not signals:
            for index, (process, started) in enumerate(running):
                if process.poll() is not None and time.monotonic() > started + SHORTEST_LIFE:
                    logger.warning(
                        "%s ended with status %s, and is started again", commands[index][0], process.returncode
                    )
                    running[index] = _start(commands[index]), time.monotonic()
            if banner:
                with suppress(OSError), socket.create_connection((host, port), 1):
                    print(banner, flush=True)
                    banner = ""
            time.sleep(0.1 if banner else 0.5)
    finally:
        _stop([process for process, _ in running])


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    return start_module("backend", command, {SUPERVISOR: str(os.getpid())}, stdin=subprocess.DEVNULL)


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + GRACE
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
