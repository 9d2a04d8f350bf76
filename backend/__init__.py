"""Wires the project together: settings, the URL root, the server's entry, the Celery app and the `blogwire` command."""

__version__ = "0.3.0"
