"""Lets a command drop Django from its process, once it has nothing left to do but look after other processes.

Python cannot unload modules, so the process replaces itself with a new Python that calls one function. That saves 20
to 40 MB in each of `up` and `web`.
"""

import json
import logging.config
import os
import pkgutil
import sys
from typing import Any, NoReturn

from aggregator.core.processes import module_command
from backend.logs import LOGGING

PENDING_CALL_VARIABLE = "BLOGWIRE_PENDING_CALL"  # This environment variable carries the call to the new Python.


def restart_and_call(function: str, **arguments: Any) -> NoReturn:
    """Replaces this process with one that calls the function named `module:name`, with arguments that JSON can hold.

    The process keeps its id, for its supervisor, and its command's arguments, for whoever lists processes.
    """
    sys.stdout.flush()
    call = json.dumps([function, arguments])
    command, environment = module_command("backend", sys.argv[1:], {PENDING_CALL_VARIABLE: call})
    os.execve(sys.executable, command, environment)


def has_pending_call() -> bool:
    return bool(os.environ.get(PENDING_CALL_VARIABLE))


def make_pending_call() -> None:
    function, arguments = json.loads(os.environ.pop(PENDING_CALL_VARIABLE))  # Child processes must not inherit it.
    logging.config.dictConfig(LOGGING)
    pkgutil.resolve_name(function)(**arguments)
