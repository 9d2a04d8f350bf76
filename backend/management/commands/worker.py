import os
from typing import Any

from django.core.management import CommandParser

from aggregator.operations.startup import PreparedCommand
from backend import tuning


class Command(PreparedCommand):
    help = "Runs the background jobs. One worker uses one core, and a second for parsing; run as many as you like."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="send the ticks too, which saves a process")

    def handle(self, *args: Any, beat: bool, **options: Any) -> None:
        tuning.yield_to_web()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        from backend.celery import app, beat_in_a_thread  # only this command and beat pay for importing Celery

        if beat:
            beat_in_a_thread()
        app.start(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])
