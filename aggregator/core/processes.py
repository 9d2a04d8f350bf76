"""Starts other Python processes on this code."""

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
    """Returns the command line and the whole environment that run a module of this project."""
    # -P keeps the working directory, and any tasks.py or api/ in it, off the path.
    path = os.pathsep.join(filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", module, *args]
    return command, {**os.environ, "PYTHONPATH": path, **environment}


def start_module(
    module: str, args: Sequence[str], environment: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    command, whole_environment = module_command(module, args, environment)
    return subprocess.Popen(command, env=whole_environment, **streams)


def start_module_ignoring_ctrl_c(
    module: str, args: Sequence[str], environment: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    """Starts a module that leaves Ctrl-C to its parent from its first moment, by inheriting a blocked SIGINT."""
    earlier_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return start_module(module, args, environment, **streams)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier_mask)


def start_function(function: Callable[..., object], *args: Any) -> BaseProcess:
    """Runs a module's function in a process that has Django set up.

    The process may be a fork, so the caller must have no other thread and no open connection.
    """
    process: BaseProcess
    if MAY_FORK:
        gc.freeze()  # Otherwise the child's garbage collector would touch, and so copy, all that is loaded.
        process = multiprocessing.get_context("fork").Process(target=function, args=args)
    else:
        os.environ["PYTHONSAFEPATH"] = "1"  # This does what -P does.
        name = f"{function.__module__}:{function.__name__}"
        process = multiprocessing.get_context("spawn").Process(target=_set_up_and_call, args=(name, *args))
    process.start()
    return process


def _set_up_and_call(function_name: str, *args: Any) -> None:
    import django  # The sandbox and the supervisor import this module too, and do without Django.

    django.setup()
    pkgutil.resolve_name(function_name)(*args)
