"""Wiring: settings, the URL root, the server entry, the Celery app and the `blogwire` command."""

__version__ = "0.3.0"
