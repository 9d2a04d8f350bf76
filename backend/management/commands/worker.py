import os
import signal
from threading import Thread
from typing import Any

from django.core.management import CommandError, CommandParser

from aggregator.core.stopping import stopping
from backend import environment, tuning
from backend.services import ServiceCommand
from tasks.jobs import QUEUES


class Command(ServiceCommand):
    help = "Runs the background jobs. One worker uses one core, and a second for parsing; run as many as you like."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="send the ticks too, which saves a process")
        parser.add_argument(
            "--queues", "-Q", nargs="+", default=list(QUEUES), help=f"some of {','.join(QUEUES)} (default: all)"
        )

    def handle(self, *args: Any, beat: bool, queues: list[str], **options: Any) -> None:
        names = environment.words(" ".join(queues).lower())
        if not names or set(names) - set(QUEUES):
            raise CommandError(f"--queues takes some of these, with commas: {','.join(QUEUES)}")
        tuning.yield_to_web()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        from celery import signals  # only this command and beat pay for importing Celery

        from backend.celery import app

        Thread(target=tuning.keep_giving_back_memory, name="trim", daemon=True).start()
        if beat:
            signals.worker_ready.connect(lambda **_: Thread(target=_beat, name="beat", daemon=True).start(), weak=False)
        quietly = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.start(["--quiet", "worker", "--queues", ",".join(names), *quietly])


def _beat() -> None:
    """Should it fail, the worker ends too, and both are started again."""
    from backend.beat import beat

    try:
        beat()
    finally:
        if not stopping.is_set():
            os.kill(os.getpid(), signal.SIGTERM)
