"""Does long work in a process of its own, which runs only when the CPU is spare and then gives all its memory back."""

import os
import pickle
import pkgutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from aggregator.core.processes import start_module_ignoring_ctrl_c
from aggregator.core.stopping import stopping

MAX_CPU_SECONDS = 600
NICENESS = 10
STOP_CHECK_SECONDS = 0.2


class Stopped(Exception):
    """The worker is shutting down."""


@dataclass
class RowsOnDisk:
    """Pickled rows in an open file, which can be iterated over any number of times."""

    descriptor: int

    def __iter__(self) -> Iterator[Any]:
        with open(self.descriptor, "rb", closefd=False) as file, suppress(EOFError):
            file.seek(0)
            while True:
                yield pickle.load(file)


def call_in_new_process(function: str, *arguments: Iterable[Any]) -> Any:
    """Returns the result of a function that takes iterables of rows. Raises Stopped if the worker shuts down first.

    The function is named as `module:name`, so that only the other process imports what it needs.
    """
    with ExitStack() as stack:
        answer = stack.enter_context(TemporaryFile())
        files = [stack.enter_context(TemporaryFile()) for _ in arguments]
        for file, rows in zip(files, arguments, strict=True):
            for row in rows:
                pickle.dump(row, file)
            file.flush()
        descriptors = [file.fileno() for file in files]
        command_args = [function, *map(str, descriptors)]
        environment = {"OPENBLAS_NUM_THREADS": "1"}
        process = start_module_ignoring_ctrl_c(__name__, command_args, environment, stdout=answer, pass_fds=descriptors)
        stack.callback(process.wait)
        stack.callback(process.kill)
        while process.returncode is None and not stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                process.wait(STOP_CHECK_SECONDS)
        if stopping.is_set():
            raise Stopped
        if process.returncode:
            raise ChildProcessError(f"{function} ended with status {process.returncode}.")
        answer.seek(0)
        return pickle.load(answer)


def _main(function: str, *descriptors: str) -> None:
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
    os.nice(NICENESS)
    with suppress(OSError):  # If the whole machine runs out of memory, this process is killed first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    arguments = [RowsOnDisk(int(descriptor)) for descriptor in descriptors]
    result = pkgutil.resolve_name(function)(*arguments)
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
