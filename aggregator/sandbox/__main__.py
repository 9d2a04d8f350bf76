"""The process of one lane. It takes pickled calls on its input until that closes, and dies of any that overspends."""

import gc
import os
import pickle
import resource
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

from aggregator.feeds.languages import load_model
from aggregator.feeds.xml.reader import load_feedparser

WALL_CLOCK = 15  # times the CPU budget, for a call that hangs without computing


def main(seconds: float, megabytes: int, niceness: int) -> None:
    os.nice(niceness)
    # Starting up is not charged to the first call.
    import aggregator.feeds.reading
    import aggregator.rules.terms.search_text  # noqa: F401

    load_feedparser()
    load_model()
    gc.freeze()
    gc.set_threshold(20_000)  # parsing makes many short-lived objects, and few cycles
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError, ValueError):  # only Linux has these
        Path("/proc/self/oom_score_adj").write_text("1000")  # where the whole machine runs out, this goes first
    with suppress(OSError, ValueError):
        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + megabytes * 1_000_000,) * 2)
    while sys.stdin.buffer.read(1):  # a byte that says that a call follows
        # Neither signal is handled, so each ends the process even in the middle of C code.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, seconds * WALL_CLOCK)
        _answer_one_call()


def _answer_one_call() -> None:
    started = time.process_time()
    function, args = pickle.load(sys.stdin.buffer)
    try:
        value, failure = function(*args), ""
    except MemoryError:
        raise
    except Exception:
        value, failure = None, traceback.format_exc()
    del args
    answer = pickle.dumps((value, failure, time.process_time() - started))
    for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL):
        signal.setitimer(timer, 0)
    sys.stdout.buffer.write(len(answer).to_bytes(8))
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


try:
    main(float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
except MemoryError:
    os.abort()  # as a library in Rust or C does
