"""Starting another Python process on this code."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).parents[2]


def start_module(
    module: str, args: Sequence[str], environment: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    # -P keeps the working directory, and any tasks.py or api/ in it, off the path.
    path = os.pathsep.join(filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-m", module, *args]
    return subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path, **environment}, **streams)
