import os
import signal
import sys
from pathlib import Path
from threading import Thread
from typing import Any

from django.core.management import CommandError, CommandParser

from aggregator.core.stopping import stopping
from backend import environment
from backend.services import ServiceCommand
from tasks.schedule import QUEUES


class Command(ServiceCommand):
    help = "Runs a Celery worker. One worker uses one core, and a second for parsing; run as many as you like."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="run beat too, which saves a process")
        parser.add_argument(
            "--queues", "-Q", nargs="+", default=list(QUEUES), help=f"some of {','.join(QUEUES)} (default: all)"
        )

    def handle(self, *args: Any, beat: bool, queues: list[str], **options: Any) -> None:
        names = environment.words(" ".join(queues).lower())
        if not names or set(names) - set(QUEUES):
            raise CommandError(f"--queues takes some of these, with commas: {','.join(QUEUES)}")
        from backend.celery import app  # Only this command and beat pay for importing Celery.

        if beat:
            _add_beat_thread(app)
        _discard_standard_output()
        app.start(
            [
                "--quiet",
                "worker",
                f"--queues={','.join(names)}",
                f"--hostname=blogwire-{os.getpid()}@%h",  # `celery inspect` tells workers apart by their names.
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )


def _add_beat_thread(app: Any) -> None:
    """Runs Celery's beat service in a thread of the worker. Celery's own `--beat` would fork a second process."""
    from celery import beat, signals

    service = beat.Service(app, scheduler_cls=app.conf.beat_scheduler)

    def run_beat() -> None:
        try:
            service.start()
        finally:
            if not stopping.is_set():  # Beat failed. The worker ends too, so that its supervisor starts both again.
                os.kill(os.getpid(), signal.SIGTERM)

    thread = Thread(target=run_beat, name="beat", daemon=True)
    signals.worker_ready.connect(lambda **kwargs: thread.start(), weak=False)
    signals.worker_shutting_down.connect(lambda **kwargs: service.stop(), weak=False)


def _discard_standard_output() -> None:
    """Keeps the worker's output to the JSON lines on standard error. Celery prints plain text as it shuts down."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
