"""Going on in this process, but without Django, for one that from then on only looks after others.

It saves 50 MB for each.
"""

import json
import logging.config
import os
import pkgutil
import sys
from typing import Any, NoReturn

from aggregator.core.processes import module_command
from backend.logs import LOGGING

SEQUEL = "BLOGWIRE_SEQUEL"


def go_on_with(function: str, **arguments: Any) -> NoReturn:
    """The function is named as `module:name`. The command line stays, for whoever lists processes."""
    sys.stdout.flush()
    command, environment = module_command("backend", sys.argv[1:], {SEQUEL: json.dumps([function, arguments])})
    os.execve(sys.executable, command, environment)


def run_sequel() -> bool:
    """Says whether there was one."""
    if not (sequel := os.environ.pop(SEQUEL, "")):
        return False
    function, arguments = json.loads(sequel)
    logging.config.dictConfig(LOGGING)
    pkgutil.resolve_name(function)(**arguments)
    return True
