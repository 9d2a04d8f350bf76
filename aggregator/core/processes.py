"""Starting another Python process on this code."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).parents[2]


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
