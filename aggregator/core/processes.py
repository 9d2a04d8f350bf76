"""Starting another Python process on this code."""

import gc
import multiprocessing
import os
import pkgutil
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).parents[2]
# On macOS, libcurl and libpq load system libraries that crash in a forked child. A fork saves loading Django again.
MAY_FORK = sys.platform == "linux"


def module_command(
    module: str, args: Sequence[str], environment: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    # -P keeps the working directory, and any tasks.py or api/ in it, off the path.
    path = os.pathsep.join(filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")]))
    return [sys.executable, "-P", "-m", module, *args], {**os.environ, "PYTHONPATH": path, **environment}


def start_module(
    module: str, args: Sequence[str], environment: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    command, whole_environment = module_command(module, args, environment)
    return subprocess.Popen(command, env=whole_environment, **streams)


def start_helper(
    module: str, args: Sequence[str], environment: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    """One that leaves Ctrl-C to its parent. It inherits this thread's mask, and so does from the start."""
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return start_module(module, args, environment, **streams)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def start_function(function: Callable[..., object], *args: Any) -> BaseProcess:
    """Runs a module's function in a process that has Django set up.

    That may be a fork, so the caller must have no other thread and no open connection.
    """
    process: BaseProcess
    if MAY_FORK:
        gc.freeze()  # or the child would copy, and keep searching, all that is already loaded
        process = multiprocessing.get_context("fork").Process(target=function, args=args)
    else:
        os.environ["PYTHONSAFEPATH"] = "1"  # the same as -P
        name = f"{function.__module__}:{function.__name__}"
        process = multiprocessing.get_context("spawn").Process(target=_set_up_and_call, args=(name, *args))
    process.start()
    return process


def _set_up_and_call(function_name: str, *args: Any) -> None:
    import django  # the sandbox and the supervisor import this module too, and do without Django

    django.setup()
    pkgutil.resolve_name(function_name)(*args)
