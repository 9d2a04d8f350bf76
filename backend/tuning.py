"""What a process asks of Python and of the system. Where the system does not offer something, it does without."""

import ctypes
import gc
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

OPEN_FILES = 20_000  # web's connections, and all else
NICENESS = 5
WORK_BETWEEN_TRIMS = 0.1  # seconds of CPU time
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # glibc's


def tune() -> None:
    gc.set_threshold(20_000)  # we make many short-lived objects, and few cycles
    # A query or a transfer gives up the interpreter many times, and would wait 5 ms behind a busy thread for each.
    sys.setswitchinterval(0.0005)
    with suppress(AttributeError):
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_ARENA_MAX, 2)  # an arena for each thread costs a small server a fifth of its memory
        mallopt(M_MMAP_THRESHOLD, 512 * 1024)  # or, once it has seen a large block, it keeps all such
        mallopt(M_TRIM_THRESHOLD, 2 * 1024 * 1024)  # or it gives back after each request what the next one needs
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@contextmanager
def loading() -> Iterator[None]:
    """Modules stay for good, and searching them for garbage would be a tenth of the time that they take to load."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def keep_giving_back_memory() -> None:
    """Hundreds of connections come and go, and glibc keeps the holes that they leave."""
    trimmed_at = 0.0
    with suppress(AttributeError):
        trim = ctypes.CDLL(None).malloc_trim
        while True:
            time.sleep(1)
            if time.process_time() > trimmed_at + WORK_BETWEEN_TRIMS:
                trim(0)
                trimmed_at = time.process_time()


def yield_to_web() -> None:
    """Where the CPU is short, readers come before background work."""
    os.nice(NICENESS)
    if os.getsid(0) == os.getpid():  # Linux may share the CPU between sessions first, and this one is ours alone
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))
