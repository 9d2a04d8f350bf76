"""Implements the `blogwire` command, which runs Django's management commands."""

import os
import sys
from io import TextIOWrapper

from aggregator.core.stopping import end_with_parent
from backend import __version__, tuning, without_django
from backend.supervision import SUPERVISOR_VARIABLE

INTERRUPTED_STATUS = 130  # Shells report this status for a command that Ctrl-C ended.


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would answer with its own version.
        print(f"blogwire {__version__}")
        return
    if isinstance(sys.stdout, TextIOWrapper):  # Blogs have names in any script, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
    if supervisor := os.environ.get(SUPERVISOR_VARIABLE):
        end_with_parent(int(supervisor))
    tuning.tune()
    try:
        if without_django.has_pending_call():
            without_django.make_pending_call()
        else:
            _run_command()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED_STATUS)


def _run_command() -> None:
    with tuning.importing_without_gc():
        import django
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line

        try:
            django.setup()
        except ImproperlyConfigured as error:
            sys.exit(f"blogwire: {error}")
    execute_from_command_line(["blogwire", *sys.argv[1:]])
