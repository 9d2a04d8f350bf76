"""The `blogwire` command."""

import gc
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "backend.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"blogwire: {error}")
    gc.set_threshold(20_000)  # parsing makes many short-lived objects, and few cycles
    try:
        execute_from_command_line(["blogwire", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(130)
