"""Long work in a process of its own, which runs only when the CPU is spare and then gives all its memory back."""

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

from aggregator.core.processes import start_helper
from aggregator.core.stopping import stopping

MOST_SECONDS = 600  # of CPU time


class Stopped(Exception):
    """The worker is shutting down."""


@dataclass
class Rows:
    """They stay on disk, and can be gone through again and again."""

    descriptor: int

    def __iter__(self) -> Iterator[Any]:
        with open(self.descriptor, "rb", closefd=False) as file, suppress(EOFError):
            file.seek(0)
            while True:
                yield pickle.load(file)


def call_in_new_process(function: str, *arguments: Iterable[Any]) -> Any:
    """The function is named as `module:name`, so that only the other process imports what it needs."""
    with ExitStack() as stack:
        answer, *files = (stack.enter_context(TemporaryFile()) for _ in range(1 + len(arguments)))
        for file, rows in zip(files, arguments, strict=True):
            for row in rows:
                pickle.dump(row, file)
            file.flush()
        descriptors = [file.fileno() for file in files]
        words = [function, *map(str, descriptors)]
        process = start_helper(__name__, words, {"OPENBLAS_NUM_THREADS": "1"}, stdout=answer, pass_fds=descriptors)
        stack.callback(process.wait)
        stack.callback(process.kill)
        while process.returncode is None and not stopping.is_set():
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        if stopping.is_set():
            raise Stopped
        if process.returncode:
            raise ChildProcessError(f"{function} ended with status {process.returncode}.")
        answer.seek(0)
        return pickle.load(answer)


def _main(function: str, *descriptors: str) -> None:
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    os.nice(10)
    with suppress(OSError):  # where the whole machine runs out, this goes first
        Path("/proc/self/oom_score_adj").write_text("1000")
    pickle.dump(pkgutil.resolve_name(function)(*(Rows(int(it)) for it in descriptors)), sys.stdout.buffer)


if __name__ == "__main__":
    _main(*sys.argv[1:])
