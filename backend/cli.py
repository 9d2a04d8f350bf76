"""The `blogwire` command."""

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
    execute_from_command_line(["blogwire", *sys.argv[1:]])
