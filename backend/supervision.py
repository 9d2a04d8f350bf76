"""Runs several commands as one: a process that dies is started again, and a signal stops them all."""

import logging
import os
import signal
import socket
import subprocess
import time

from aggregator.core.processes import start_module

logger = logging.getLogger(__name__)

SUPERVISOR_VARIABLE = "BLOGWIRE_SUPERVISOR"  # This environment variable tells a process whose child it is.
KILL_AFTER_SECONDS = 8  # A process that is asked to stop has this long to do so.
MIN_SECONDS_BETWEEN_STARTS = 5
STARTING_CHECK_SECONDS = 0.1
RUNNING_CHECK_SECONDS = 0.5


class SupervisedCommand:
    """A `blogwire` command that is kept running."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self._start()

    def restart_if_ended(self) -> None:
        if self.process.poll() is None or time.monotonic() <= self.started_at + MIN_SECONDS_BETWEEN_STARTS:
            return
        logger.warning("%s ended with status %s, and is started again", self.command[0], self.process.returncode)
        self._start()

    def _start(self) -> None:
        environment = {SUPERVISOR_VARIABLE: str(os.getpid())}
        self.process = start_module("backend", self.command, environment, stdin=subprocess.DEVNULL)
        self.started_at = time.monotonic()


def supervise(commands: list[list[str]], banner: str, host: str, port: int) -> None:
    """Keeps the commands running until a signal comes, and prints the banner once `host` listens on `port`."""
    received_signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, frame: received_signals.append(received))
    children = [SupervisedCommand(command) for command in commands]
    is_serving = False
    try:
        while not received_signals:
            for child in children:
                child.restart_if_ended()
            if not is_serving and _listens(host, port):
                is_serving = True
                print(banner, flush=True)
            time.sleep(RUNNING_CHECK_SECONDS if is_serving else STARTING_CHECK_SECONDS)
    finally:
        _stop([child.process for child in children])


def _listens(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + KILL_AFTER_SECONDS
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
