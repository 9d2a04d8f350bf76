"""The `blogwire` command."""

import gc
import os
import resource
import sys
from contextlib import suppress

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from aggregator.stopping import end_with_parent
from backend.supervision import SUPERVISOR

OPEN_FILES = 20_000  # web's connections, and all else


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
    if supervisor := os.environ.pop(SUPERVISOR, ""):
        end_with_parent(int(supervisor))
    _allow_open_files()
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"blogwire: {error}")
    gc.set_threshold(20_000)  # we make many short-lived objects, and few cycles
    # A query gives up the interpreter many times, and by default would wait 5 ms behind a busy thread for each.
    sys.setswitchinterval(0.0005)
    try:
        execute_from_command_line(["blogwire", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(130)


def _allow_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError):  # the system may allow less than it says
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
