"""Tunes Python and the operating system for our processes. Where the system lacks a feature, it is done without."""

import ctypes
import gc
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

WANTED_OPEN_FILES = 20_000  # This covers a web process's connections, and all else.
THREAD_SWITCH_SECONDS = 0.0005
WORKER_NICENESS = 5
TRIM_CHECK_SECONDS = 1
MIN_CPU_SECONDS_BETWEEN_TRIMS = 0.1
NEW_OBJECTS_PER_COLLECTION = 20_000  # Requests and polls make many short-lived objects, and few cycles.
# These are the numbers by which glibc's `mallopt` knows its settings.
M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3
M_ARENA_MAX = -8


def tune() -> None:
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)
    _limit_malloc()
    # A query or a transfer gives up the interpreter many times, and would wait 5 ms behind a busy thread for each.
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    _raise_open_file_limit()


def _raise_open_file_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = WANTED_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, WANTED_OPEN_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@contextmanager
def importing_without_gc() -> Iterator[None]:
    """Keeps the garbage collector away from modules, which stay for good. That saves a quarter of a short command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def keep_giving_back_memory() -> None:
    """Returns freed memory to the system after each spell of work, for as long as the process lives.

    Hundreds of connections come and go in a worker, and glibc would keep some 50 MB of the holes that they leave.
    """
    malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    if malloc_trim is None:  # Only glibc has it.
        return
    trimmed_at = 0.0
    while True:
        time.sleep(TRIM_CHECK_SECONDS)
        if time.process_time() > trimmed_at + MIN_CPU_SECONDS_BETWEEN_TRIMS:
            malloc_trim(0)
            trimmed_at = time.process_time()


def yield_to_web() -> None:
    """Lowers this process's priority, so that readers come before background work where the CPU is short."""
    os.nice(WORKER_NICENESS)
    # Linux may share the CPU between sessions first. A session that this process leads is ours alone to lower.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(WORKER_NICENESS))


def _limit_malloc() -> None:
    """Keeps glibc from holding on to freed memory. An idle site hardly gains by this, but a busy one does."""
    with suppress(AttributeError):  # Other C libraries have no `mallopt`.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_ARENA_MAX, 2)  # Each thread would otherwise get a heap of its own.
        mallopt(M_MMAP_THRESHOLD, 512 * 1024)  # Once it has seen a large block, it would keep all such blocks.
        mallopt(M_TRIM_THRESHOLD, 8 * 1024 * 1024)  # It would give back after each request what the next one needs.
